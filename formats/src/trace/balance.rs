//! Making a thread's events whole: all that begins ends, and nothing ends that has not begun.
//!
//! A thread may still run at the finish or sleep in a team that has ended, its tasks may be
//! suspended, and pauses, rewinds and a limit leave out events.

use std::io;

use super::survey::Counts;
use super::tables::Group;
use super::{CommRef, MetricRef, Part, Record, RegionRef, Sink, Survey};
use crate::otf2::numbers::{OFF, ON};

/// A task's team, creator and generation.
type Task = (CommRef, u32, u32);

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Region(RegionRef),
    Fork(u8),
    Team(CommRef),
    Thread(CommRef),
    /// An explicit task that has interrupted the one before it, and whether it is complete.
    Task(Task, bool),
}

/// Passes on the events of one thread.
pub(crate) struct Balancer<'a, S> {
    out: &'a mut S,
    part: &'a Part,
    location: u32,
    /// A collective that never ends is left out, since only its end says what it is.
    ahead: Counts,
    open: Vec<Open>,
    is_paused: bool,
    /// The latest values of the strict metrics, which no exit may lack.
    readings: Vec<u64>,
    time: u64,
}

impl<'a, S: Sink> Balancer<'a, S> {
    pub fn new(part: &'a Part, survey: &Survey, location: u32, out: &'a mut S) -> Self {
        let stream = part.process.locations[location as usize].stream;
        Self {
            out,
            part,
            location,
            ahead: survey.streams.get(&stream).copied().unwrap_or_default(),
            open: Vec::new(),
            is_paused: false,
            readings: Vec::new(),
            time: part.process.began,
        }
    }

    /// Ends all that is open. On the main thread, a pause stands for what a cut has left out.
    pub fn finish(mut self) -> io::Result<()> {
        let process = &self.part.process;
        if !process.is_cut {
            self.advance(process.locations[self.location as usize].ended);
        }
        if self.is_paused {
            self.write(Record::MeasurementOnOff(ON))?;
        }
        self.close_down_to(0)?;
        if process.is_cut && self.location == 0 {
            self.write(Record::MeasurementOnOff(OFF))?;
            self.advance(process.ended);
            self.write(Record::MeasurementOnOff(ON))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, time: u64) {
        self.time = self.time.max(time);
    }

    fn write(&mut self, record: Record) -> io::Result<()> {
        self.out.record(self.time, record)
    }

    fn close_down_to(&mut self, depth: usize) -> io::Result<()> {
        while self.open.len() > depth
            && let Some(last) = self.open.pop()
        {
            match last {
                Open::Region(region) => {
                    if !self.readings.is_empty() {
                        self.out.values(self.time, MetricRef::STRICT, &self.readings)?;
                    }
                    self.out.step(self.time, region, true)?;
                }
                Open::Fork(paradigm) => self.write(Record::ThreadJoin(paradigm))?,
                Open::Team(team) => self.write(Record::ThreadTeamEnd(team))?,
                Open::Thread(threads) => self.write(Record::ThreadEnd(threads, u64::MAX))?,
                Open::Task((team, creator, generation), is_complete) => {
                    if !is_complete {
                        self.write(Record::ThreadTaskComplete(team, creator, generation))?;
                    }
                    let (team, creator, generation) = self
                        .task_within(self.open.len())
                        .unwrap_or((team, self.number_in(team), 0));
                    self.write(Record::ThreadTaskSwitch(team, creator, generation))?;
                }
            }
        }
        Ok(())
    }

    /// The explicit task that runs at a depth of the open things.
    fn task_within(&self, depth: usize) -> Option<Task> {
        let is_scope = |it: &&Open| matches!(it, Open::Task(..) | Open::Team(_));
        match self.open[..depth].iter().rfind(is_scope) {
            Some(&Open::Task(task, _)) => Some(task),
            _ => None,
        }
    }

    fn number_in(&self, team: CommRef) -> u32 {
        let tables = &self.part.tables;
        let comm = tables.comms.get_index(self.part.ids.get(team) as usize);
        match comm.and_then(|(_, comm)| tables.groups.get_index(comm.group as usize)) {
            Some(Group::Threads(_, _, members)) => {
                members.iter().position(|&member| member == self.location).unwrap_or(0) as u32
            }
            _ => 0,
        }
    }

    /// Takes off the innermost such thing, and ends all that began after it. False without one.
    fn close(&mut self, is_it: impl Fn(&Open) -> bool) -> io::Result<bool> {
        let Some(depth) = self.open.iter().rposition(is_it) else { return Ok(false) };
        self.close_down_to(depth + 1)?;
        Ok(self.open.pop().is_some())
    }

    #[cold]
    fn leave_out_of_order(&mut self, region: RegionRef) -> io::Result<()> {
        let visits = self.open.iter().rev().take_while(|it| matches!(it, Open::Region(_)));
        match { visits }.position(|it| *it == Open::Region(region)) {
            Some(above) => self.close_down_to(self.open.len() - 1 - above),
            None => Ok(()),
        }
    }

    /// A switch either returns to the task that was interrupted, or interrupts the one that runs.
    fn switch_to(&mut self, task: Task) {
        let explicit = Some(task).filter(|&(.., generation)| generation != 0);
        match self.open.split_last() {
            Some((Open::Task(..), below)) if self.task_within(below.len()) == explicit => {
                self.open.pop();
            }
            _ => self.open.extend(explicit.map(|task| Open::Task(task, false))),
        }
    }
}

fn take_one(count: &mut u64) -> bool {
    count.checked_sub(1).map(|fewer| *count = fewer).is_some()
}

impl<S: Sink> Sink for Balancer<'_, S> {
    #[inline(always)]
    fn step(&mut self, time: u64, region: RegionRef, is_exit: bool) -> io::Result<()> {
        self.advance(time);
        if !is_exit {
            self.open.push(Open::Region(region));
        } else if self.open.pop_if(|it| *it == Open::Region(region)).is_none() {
            return self.leave_out_of_order(region);
        }
        self.out.step(self.time, region, is_exit)
    }

    fn values(&mut self, time: u64, metric: MetricRef, values: &[u64]) -> io::Result<()> {
        self.advance(time);
        if metric == MetricRef::STRICT {
            values.clone_into(&mut self.readings);
        }
        self.out.values(self.time, metric, values)
    }

    fn record(&mut self, time: u64, record: Record) -> io::Result<()> {
        self.advance(time);
        let mut is_kept = true;
        match record {
            Record::MeasurementOnOff(mode) => {
                is_kept = std::mem::replace(&mut self.is_paused, mode == OFF) != (mode == OFF);
            }
            Record::MpiCollectiveBegin() => is_kept = take_one(&mut self.ahead.collective_ends),
            Record::RmaCollectiveBegin() => {
                is_kept = take_one(&mut self.ahead.window_collective_ends)
            }
            Record::ThreadTaskSwitch(team, creator, number) => {
                self.switch_to((team, creator, number))
            }
            Record::ThreadTaskComplete(..) => {
                if let Some(Open::Task(_, is_complete)) = self.open.last_mut() {
                    *is_complete = true;
                }
            }
            Record::ThreadFork(paradigm, _) => self.open.push(Open::Fork(paradigm)),
            Record::ThreadTeamBegin(team) => self.open.push(Open::Team(team)),
            Record::ThreadBegin(threads, _) => self.open.push(Open::Thread(threads)),
            Record::ThreadJoin(_) => is_kept = self.close(|it| matches!(it, Open::Fork(_)))?,
            Record::ThreadTeamEnd(team) => is_kept = self.close(|it| *it == Open::Team(team))?,
            Record::ThreadEnd(threads, _) => {
                is_kept = self.close(|it| *it == Open::Thread(threads))?
            }
            _ => {}
        }
        if is_kept { self.write(record) } else { Ok(()) }
    }
}
