//! Answers from profiles: functions from data to data.
