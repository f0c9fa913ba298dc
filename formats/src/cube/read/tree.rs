//! The shape of the call tree.

use std::ops::Range;

use crate::cube::CallNode;

/// Leads from a call node to those below it. Nodes are positions in `Definitions::call_nodes`.
#[derive(Clone, Debug)]
pub struct CallTree {
    /// For each node, the first node after its subtree.
    subtree_ends: Vec<usize>,
}

impl CallTree {
    pub(super) fn new(nodes: &[CallNode]) -> Self {
        let mut subtree_ends: Vec<usize> = (1..=nodes.len()).collect();
        for (node, definition) in nodes.iter().enumerate().rev() {
            if let Some(parent) = definition.parent {
                subtree_ends[parent] = subtree_ends[parent].max(subtree_ends[node]);
            }
        }
        Self { subtree_ends }
    }

    /// The nodes that have no caller.
    pub fn roots(&self) -> impl Iterator<Item = usize> + '_ {
        self.siblings(0..self.subtree_ends.len())
    }

    /// The nodes that this one calls.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.siblings(node + 1..self.subtree_ends[node])
    }

    /// The node and all below it.
    pub fn subtree(&self, node: usize) -> Range<usize> {
        node..self.subtree_ends[node]
    }

    /// The order of an inclusive metric's rows: a root, then the children of each node under it.
    pub(super) fn siblings_first_order(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.subtree_ends.len());
        for root in self.roots() {
            order.push(root);
            order.extend(self.subtree(root).flat_map(|node| self.children(node)));
        }
        order
    }

    fn siblings(&self, nodes: Range<usize>) -> impl Iterator<Item = usize> + '_ {
        let inside = move |node: usize| (node < nodes.end).then_some(node);
        std::iter::successors(inside(nodes.start), move |&node| inside(self.subtree_ends[node]))
    }
}
