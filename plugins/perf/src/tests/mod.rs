mod counting;
mod names;
