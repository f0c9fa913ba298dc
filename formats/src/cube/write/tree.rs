//! Walks over a forest without recursion: the measured program's stack may be small.

/// A forest, from each node's parent. Siblings keep the order of their numbers.
#[derive(Clone, Debug)]
pub struct Tree {
    first_root: Option<usize>,
    nodes: Vec<Links>,
}

#[derive(Clone, Debug)]
struct Links {
    parent: Option<usize>,
    first_child: Option<usize>,
    next_sibling: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Enter(usize),
    Leave(usize),
}

impl Tree {
    /// Links the nodes 0, 1, 2, ... to these parents.
    pub fn new(parents: impl Iterator<Item = Option<usize>>) -> Self {
        let unlinked = |parent| Links { parent, first_child: None, next_sibling: None };
        let mut nodes: Vec<Links> = parents.map(unlinked).collect();
        let mut first_root = None;
        for node in (0..nodes.len()).rev() {
            nodes[node].next_sibling = match nodes[node].parent {
                Some(parent) => nodes[parent].first_child.replace(node),
                None => first_root.replace(node),
            };
        }
        Self { first_root, nodes }
    }

    pub(super) fn walk(&self) -> impl Iterator<Item = Step> {
        std::iter::successors(self.first_root.map(Step::Enter), |&step| match step {
            Step::Enter(node) => {
                Some(self.nodes[node].first_child.map_or(Step::Leave(node), Step::Enter))
            }
            Step::Leave(node) => {
                let Links { parent, next_sibling, .. } = self.nodes[node];
                next_sibling.map(Step::Enter).or(parent.map(Step::Leave))
            }
        })
    }

    /// Depth first: the order of the document, and of an exclusive metric's rows.
    pub fn pre_order(&self) -> impl Iterator<Item = usize> {
        self.walk().filter_map(|step| match step {
            Step::Enter(node) => Some(node),
            Step::Leave(_) => None,
        })
    }

    /// The order of an inclusive metric's rows, which is not breadth first.
    pub(super) fn siblings_together(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.nodes.len());
        for node in self.pre_order() {
            let Links { parent, first_child, .. } = self.nodes[node];
            order.extend(parent.is_none().then_some(node));
            order.extend(std::iter::successors(first_child, |&it| self.nodes[it].next_sibling));
        }
        order
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_have_the_orders_that_cube_expects() {
        // 0(1(3(5)) 2(4)) 6(7)
        let parents = [None, Some(0), Some(0), Some(1), Some(2), Some(3), None, Some(6)];
        let tree = Tree::new(parents.into_iter());
        assert_eq!(tree.pre_order().collect::<Vec<_>>(), [0, 1, 3, 5, 2, 4, 6, 7]);
        assert_eq!(tree.siblings_together(), [0, 1, 2, 3, 5, 4, 6, 7]);
    }
}
