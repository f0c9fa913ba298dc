//! A list that only grows, without locks.

use once_cell::race::OnceBox;

pub struct Chain<T> {
    first: OnceBox<(T, Chain<T>)>,
}

impl<T> Chain<T> {
    pub const fn new() -> Self {
        Self { first: OnceBox::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.first.get(), |link| link.1.first.get()).map(|link| &link.0)
    }

    /// Appends `item` unless the same is there already. Racing threads get the same answer.
    pub fn intern(&self, item: T, same: impl Fn(&T, &T) -> bool) -> &T {
        let mut new = Box::new((item, Self::new()));
        let mut rest = self;
        loop {
            let refused = rest.first.set(new).err();
            let (held, next) = rest.first.get().expect("set by this thread or an earlier one");
            match refused {
                Some(refused) if !same(held, &refused.0) => (new, rest) = (refused, next),
                _ => return held,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_add_each_item_once() {
        let chain = Chain::new();
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..200).for_each(|n| assert_eq!(*chain.intern(n, i32::eq), n)));
            }
        });
        assert!(chain.iter().copied().eq(0..200));
    }
}
