//! A communicator's sizes, and this process's place in it.

#[derive(Clone, Copy)]
pub struct Shape {
    pub rank: usize,
    pub size: usize,
    /// That of the other group, if it is an inter-communicator.
    pub remote_size: Option<usize>,
}

impl Shape {
    /// The size of the group that this process exchanges data with.
    #[inline(always)]
    pub fn peers(self) -> usize {
        self.remote_size.unwrap_or(self.size)
    }
}
