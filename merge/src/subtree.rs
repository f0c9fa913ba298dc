//! One rank's side of the protocol: it speaks for itself and for the ranks below it.
//!
//! A child sends its [`Summary`], then answers each [`Request`] with rows, until it is dismissed.
//! An empty message is a dismissal on the way down, and a failure on the way up.

use std::io;

use serde::{Deserialize, Serialize};
use tactus_formats::cube::ValueType;
use tactus_formats::cube::write::Value;

use crate::summary::Summary;
use crate::{Part, PathId, Series, Transport, transport};

pub(crate) struct Subtree<'a> {
    transport: &'a dyn Transport,
    /// The rank's own values. Its metrics and locations are the first of the subtree's.
    series: Vec<Series>,
    own_locations: usize,
    children: Vec<Child>,
    /// For each metric of the subtree.
    value_types: Vec<ValueType>,
}

struct Child {
    rank: u32,
    locations: usize,
    /// Our ids for its metrics.
    metrics: Vec<usize>,
    /// Our id and its own for each of its paths, sorted.
    paths: Vec<(PathId, PathId)>,
}

/// Asks for some rows, by the ids of the rank that is asked.
#[derive(Serialize, Deserialize)]
struct Request {
    metric: usize,
    paths: Vec<PathId>,
}

impl<'a> Subtree<'a> {
    /// Hears every child, even after one has failed: the others are waiting to be heard.
    pub fn unify(transport: &'a dyn Transport, part: Part) -> (Self, io::Result<Summary>) {
        let Part { process, machine, tree, mut series, grids } = part;
        series.iter_mut().for_each(Series::normalize);
        let own_locations = process.locations.len();
        let mut summary = Summary::of_one(process, machine, tree, &series);
        summary.grids.extend(grids);

        let mut outcome = Ok(());
        let mut children = Vec::new();
        for rank in transport::children(transport.rank(), transport.size()) {
            let heard = transport.receive(rank).and_then(|message| {
                postcard::from_bytes::<Summary>(&message).map_err(|_| undelivered(rank))
            });
            outcome = outcome.and(heard.map(|next| {
                children.push(Child::absorbed(rank, next, &mut summary));
            }));
        }
        let value_types = summary.metrics.iter().map(|it| it.metric.value_type.clone()).collect();
        let subtree = Self { transport, series, own_locations, children, value_types };
        (subtree, outcome.map(|()| summary))
    }

    /// Reports to the parent, and answers it until it has no more questions.
    pub fn serve(self, parent: u32, summary: io::Result<Summary>) -> io::Result<()> {
        let mut outcome = Ok(());
        let mut answer = summary.and_then(|summary| encode(&summary));
        loop {
            self.transport.send(parent, answer.as_deref().unwrap_or_default())?;
            outcome = outcome.and(answer.map(drop));
            let message = self.transport.receive(parent)?;
            if message.is_empty() {
                return outcome;
            }
            let request = postcard::from_bytes(&message).map_err(|_| undelivered(parent));
            answer = request.and_then(|Request { metric, paths }| self.rows(metric, &paths));
        }
    }

    /// The bytes of one row.
    pub fn row_size(&self, metric: usize) -> io::Result<usize> {
        let below: usize = self.children.iter().map(|child| child.locations).sum();
        Ok((self.own_locations + below) * Value::width(&self.value_types[metric])?)
    }

    /// A row for each path, with the values of all locations of the subtree.
    pub fn rows(&self, metric: usize, paths: &[PathId]) -> io::Result<Vec<u8>> {
        let width = Value::width(&self.value_types[metric])?;
        let row_size = self.row_size(metric)?;
        let mut rows = vec![0; width];
        Value::absent(&self.value_types[metric]).encode(&mut rows);
        rows = rows.repeat(paths.len() * row_size / width);

        if let Some(series) = self.series.get(metric) {
            for (row, &path) in paths.iter().enumerate() {
                for cell in series.row(path) {
                    let start = row * row_size + cell.location as usize * width;
                    cell.value.encode(&mut rows[start..][..width]);
                }
            }
        }

        // All children work at once, and each one that was asked is heard, whatever the others do.
        let asked: Vec<_> = self.children.iter().map(|it| self.ask(it, metric, paths)).collect();
        let mut outcome = Ok(());
        let mut offset = self.own_locations * width;
        for (child, asked) in self.children.iter().zip(asked) {
            let size = child.locations * width;
            let heard = asked.and_then(|asked| {
                if asked.is_empty() {
                    return Ok(());
                }
                let answer = self.transport.receive(child.rank)?;
                if answer.len() != asked.len() * size {
                    return Err(undelivered(child.rank));
                }
                for (row, values) in asked.into_iter().zip(answer.chunks(size)) {
                    rows[row * row_size + offset..][..size].copy_from_slice(values);
                }
                Ok(())
            });
            outcome = outcome.and(heard);
            offset += size;
        }
        outcome.map(|()| rows)
    }

    /// Asks a child for those of the paths that it has, if any, and returns their positions.
    fn ask(&self, child: &Child, metric: usize, paths: &[PathId]) -> io::Result<Vec<usize>> {
        let metric = child.metrics.iter().position(|&ours| ours == metric);
        let Some(metric) = metric.filter(|_| child.locations > 0) else { return Ok(Vec::new()) };
        let known = |(row, &path)| Some((row, child.translate(path)?));
        let (rows, paths): (Vec<_>, _) = paths.iter().enumerate().filter_map(known).unzip();
        if !rows.is_empty() {
            self.transport.send(child.rank, &encode(&Request { metric, paths })?)?;
        }
        Ok(rows)
    }
}

/// However a rank's work ends, its children are let go.
impl Drop for Subtree<'_> {
    fn drop(&mut self) {
        for child in transport::children(self.transport.rank(), self.transport.size()) {
            // A child that cannot be reached gets an error from the transport itself.
            let _ = self.transport.send(child, &[]);
        }
    }
}

impl Child {
    fn absorbed(rank: u32, summary: Summary, into: &mut Summary) -> Self {
        let locations = summary.locations();
        let theirs = summary.tree.paths();
        let translation = into.absorb(summary);
        let mut paths: Vec<_> = translation.paths.into_iter().zip(theirs).collect();
        paths.sort_unstable();
        Self { rank, locations, metrics: translation.metrics, paths }
    }

    fn translate(&self, path: PathId) -> Option<PathId> {
        let found = self.paths.binary_search_by_key(&path, |&(ours, _)| ours).ok()?;
        Some(self.paths[found].1)
    }
}

fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    postcard::to_allocvec(message).map_err(io::Error::other)
}

fn undelivered(rank: u32) -> io::Error {
    io::Error::other(format!("a part of the profile did not arrive from rank {rank}"))
}
