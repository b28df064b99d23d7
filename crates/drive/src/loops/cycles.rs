//! The cycle of greatest mean weight, in exact arithmetic.
//!
//! Each strongly connected part is solved by Howard's policy iteration, which
//! in practice takes a few passes over its arcs.

use std::cmp::{Ordering, Reverse};
use std::collections::VecDeque;

use super::graph::Groups;

const NONE: u32 = u32::MAX;
/// Looking for a shorter cycle of the same mean stops after this many passes over the arcs.
const SHORTENING_PASSES: usize = 64;
/// The policy is judged again after this many passes' worth of improvements.
const IMPROVING_PASSES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Arc {
    pub from: u32,
    pub to: u32,
    pub weight: i64,
    /// The caller's name for it.
    pub label: u32,
}

#[derive(Clone, Copy)]
struct Mean {
    total: i128,
    length: i128,
}

impl Mean {
    fn of(cycle: &[Arc]) -> Self {
        let total = cycle.iter().map(|arc| i128::from(arc.weight)).sum();
        Self {
            total,
            length: cycle.len() as i128,
        }
    }

    /// The arc's weight over the mean, times the length.
    fn excess(self, arc: &Arc) -> i128 {
        i128::from(arc.weight) * self.length - self.total
    }

    /// Compares means, counting those within `tie` as equal.
    fn compare(self, other: Self, tie: i64) -> Ordering {
        let lead = self.total * other.length - other.total * self.length;
        if lead.abs() <= i128::from(tie) * self.length * other.length {
            Ordering::Equal
        } else {
            lead.cmp(&0)
        }
    }
}

/// The labels around the cycle of greatest mean, if that is above zero.
///
/// Means within `tie` are equal. Among equals the shortest wins, and then the
/// one that holds the node of least `rank`, where the answer starts.
pub(super) fn best_cycle(arcs: &[Arc], tie: i64, rank: impl Fn(u32) -> u32) -> Option<Vec<u32>> {
    let mut best: Option<(Vec<Arc>, u32)> = None;
    for part in connected_parts(arcs) {
        if part.arcs.iter().all(|arc| arc.weight <= 0) {
            continue;
        }
        let (optimal, biases) = howard(&part);
        let mean = Mean::of(&optimal);
        if mean.total <= 0 {
            continue;
        }
        // Every cycle of arcs that lose nothing against the biases has the best mean.
        let is_tight = |arc: &&Arc| {
            let loss = biases[arc.from as usize] - mean.excess(arc) - biases[arc.to as usize];
            loss <= i128::from(tie) * mean.length
        };
        let tight: Vec<Arc> = part.arcs.iter().filter(is_tight).copied().collect();
        let rank = |node: u32| rank(part.nodes[node as usize]);
        let mut cycle = shortest_cycle(&tight, optimal.len(), rank)
            .filter(|cycle| Mean::of(cycle).total > 0)
            .unwrap_or(optimal);
        let first = (0..cycle.len()).min_by_key(|&place| rank(cycle[place].from))?;
        cycle.rotate_left(first);
        let nearness = rank(cycle[0].from);
        let wins = best.as_ref().is_none_or(|(held, held_nearness)| {
            let plainer =
                Reverse((cycle.len(), nearness)).cmp(&Reverse((held.len(), *held_nearness)));
            Mean::of(&cycle)
                .compare(Mean::of(held), tie)
                .then(plainer)
                .is_gt()
        });
        if wins {
            best = Some((cycle, nearness));
        }
    }
    best.map(|(cycle, _)| cycle.iter().map(|arc| arc.label).collect())
}

/// A strongly connected set of nodes, with arcs renumbered to places in `nodes`.
#[derive(Default)]
struct Part {
    nodes: Vec<u32>,
    arcs: Vec<Arc>,
}

/// The parts that hold a cycle, by Kosaraju's two searches.
fn connected_parts(arcs: &[Arc]) -> Vec<Part> {
    let count = arcs
        .iter()
        .map(|arc| arc.from.max(arc.to) as usize + 1)
        .max()
        .unwrap_or(0);
    let leaving = Groups::new(count, arcs.iter().map(|arc| arc.from));
    let mut finished = Vec::with_capacity(count);
    let mut seen = vec![false; count];
    let mut path = Vec::new();
    for root in 0..count as u32 {
        if !std::mem::replace(&mut seen[root as usize], true) {
            path.push((root, leaving.of(root).iter()));
        }
        while let Some((node, rest)) = path.last_mut() {
            if let Some(to) = rest
                .map(|&it| arcs[it as usize].to)
                .find(|&to| !seen[to as usize])
            {
                seen[to as usize] = true;
                path.push((to, leaving.of(to).iter()));
            } else {
                finished.push(*node);
                path.pop();
            }
        }
    }

    let entering = Groups::new(count, arcs.iter().map(|arc| arc.to));
    let mut homes = vec![(NONE, 0); count];
    let mut parts = Vec::new();
    let mut part = Part::default();
    for &root in finished.iter().rev() {
        if homes[root as usize].0 != NONE {
            continue;
        }
        homes[root as usize] = (root, 0);
        part.nodes.clear();
        part.nodes.push(root);
        let mut place = 0;
        while let Some(&node) = part.nodes.get(place as usize) {
            for arc in entering.of(node).iter().map(|&it| arcs[it as usize]) {
                let home = &mut homes[arc.from as usize];
                if home.0 == NONE {
                    *home = (root, part.nodes.len() as u32);
                    part.nodes.push(arc.from);
                }
                if home.0 == root {
                    part.arcs.push(Arc {
                        from: home.1,
                        to: place,
                        ..arc
                    });
                }
            }
            place += 1;
        }
        if !part.arcs.is_empty() {
            parts.push(std::mem::take(&mut part));
        }
    }
    parts
}

/// A best cycle, and each node's greatest excess on the way to it.
fn howard(Part { nodes, arcs }: &Part) -> (Vec<Arc>, Vec<i128>) {
    let count = nodes.len();
    let leaving = Groups::new(count, arcs.iter().map(|arc| arc.from));
    let entering = Groups::new(count, arcs.iter().map(|arc| arc.to));
    let heaviest = |node| {
        leaving
            .of(node)
            .iter()
            .copied()
            .max_by_key(|&it| arcs[it as usize].weight)
    };
    let mut policy: Vec<u32> = (0..count as u32).filter_map(heaviest).collect();
    let mut biases = vec![0; count];
    loop {
        let cycle = best_policy_cycle(arcs, &policy);
        let mean = Mean::of(&cycle);

        // Nodes that already lead to the cycle keep their arcs; the rest are turned toward it.
        let mut order = vec![cycle[0].from];
        let mut reached = vec![false; count];
        (reached[order[0] as usize], biases[order[0] as usize]) = (true, 0);
        for may_turn in [false, true] {
            let mut place = 0;
            while place < order.len() && order.len() < count {
                for &index in entering.of(order[place]) {
                    let arc = &arcs[index as usize];
                    let from = arc.from as usize;
                    if !reached[from] && (may_turn || policy[from] == index) {
                        (reached[from], policy[from]) = (true, index);
                        biases[from] = mean.excess(arc) + biases[arc.to as usize];
                        order.push(arc.from);
                    }
                }
                place += 1;
            }
        }

        // Gains are passed back at once: a sweep would move them one node a round along a corridor.
        let mut queue = VecDeque::from(order);
        let mut is_queued = reached;
        let mut improved = false;
        for _ in 0..IMPROVING_PASSES * count {
            let Some(node) = queue.pop_front() else { break };
            is_queued[node as usize] = false;
            let before = biases[node as usize];
            for &index in leaving.of(node) {
                let arc = &arcs[index as usize];
                let bias = mean.excess(arc) + biases[arc.to as usize];
                if bias > biases[node as usize] {
                    (biases[node as usize], policy[node as usize]) = (bias, index);
                }
            }
            if biases[node as usize] > before {
                improved = true;
                let sources = entering.of(node).iter().map(|&it| arcs[it as usize].from);
                queue.extend(
                    sources.filter(|&it| !std::mem::replace(&mut is_queued[it as usize], true)),
                );
            }
        }
        if !improved {
            return (cycle, biases);
        }
    }
}

/// The best cycle of a graph with one arc out of each node, starting at its least node.
fn best_policy_cycle(arcs: &[Arc], policy: &[u32]) -> Vec<Arc> {
    let chosen = |node: u32| arcs[policy[node as usize] as usize];
    let mut visitors = vec![NONE; policy.len()];
    let mut best = Vec::new();
    for root in 0..policy.len() as u32 {
        let mut node = root;
        while visitors[node as usize] == NONE {
            visitors[node as usize] = root;
            node = chosen(node).to;
        }
        if visitors[node as usize] == root {
            let onward = |arc: &Arc| (arc.to != node).then(|| chosen(arc.to));
            let cycle: Vec<Arc> = std::iter::successors(Some(chosen(node)), onward).collect();
            if best.is_empty() || Mean::of(&cycle).compare(Mean::of(&best), 0).is_gt() {
                best = cycle;
            }
        }
    }
    // A fixed anchor makes the biases rise from round to round, so the iteration ends.
    let least = (0..best.len()).min_by_key(|&place| best[place].from);
    best.rotate_left(least.unwrap_or(0));
    best
}

/// The shortest cycle of at most `longest` arcs, through the node of least rank that has one.
fn shortest_cycle(arcs: &[Arc], mut longest: usize, rank: impl Fn(u32) -> u32) -> Option<Vec<Arc>> {
    let labelled: Vec<Arc> = (0..)
        .zip(arcs)
        .map(|(label, &arc)| Arc { label, ..arc })
        .collect();
    let parts = connected_parts(&labelled);
    let cyclic = parts.iter().flat_map(|part| &part.arcs);
    let arcs: Vec<Arc> = cyclic.map(|arc| arcs[arc.label as usize]).collect();
    let count = arcs.iter().map(|arc| arc.from as usize + 1).max()?;
    let leaving = Groups::new(count, arcs.iter().map(|arc| arc.from));
    let mut roots: Vec<u32> = (0..count as u32)
        .filter(|&it| !leaving.of(it).is_empty())
        .collect();
    roots.sort_by_key(|&node| rank(node));

    let mut allowance = SHORTENING_PASSES * arcs.len();
    let mut best = None;
    // Each node's latest visitor, and the arc that it came by.
    let mut visits = vec![(NONE, NONE); count];
    let mut was_root = vec![false; count];
    let mut queue = VecDeque::new();
    for root in roots {
        was_root[root as usize] = true;
        queue.clear();
        queue.push_back((root, 1));
        'search: while let Some((node, length)) = queue.pop_front() {
            if length > longest || allowance == 0 {
                break;
            }
            for &index in leaving.of(node) {
                allowance = allowance.saturating_sub(1);
                let arc = arcs[index as usize];
                if arc.to == root {
                    let back = |arc: &Arc| {
                        (arc.from != root).then(|| arcs[visits[arc.from as usize].1 as usize])
                    };
                    let mut cycle: Vec<Arc> = std::iter::successors(Some(arc), back).collect();
                    cycle.reverse();
                    (best, longest) = (Some(cycle), length - 1);
                    break 'search;
                }
                if !was_root[arc.to as usize] && visits[arc.to as usize].0 != root {
                    visits[arc.to as usize] = (root, index);
                    queue.push_back((arc.to, length + 1));
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// The best positive mean and its shortest length, from the best closed walk of each length.
    fn brute_force(count: usize, arcs: &[Arc]) -> Option<(i64, usize)> {
        let mut best: Option<(i64, usize)> = None;
        for root in 0..count {
            let mut totals = vec![None; count];
            totals[root] = Some(0);
            for length in 1..=count {
                let mut next = vec![None; count];
                for arc in arcs {
                    let total = totals[arc.from as usize].map(|total| total + arc.weight);
                    next[arc.to as usize] = next[arc.to as usize].max(total);
                }
                totals = next;
                let Some(total) = totals[root].filter(|&total| total > 0) else {
                    continue;
                };
                let wins = best.is_none_or(|(held, held_length)| {
                    (total * held_length as i64, held_length) > (held * length as i64, length)
                });
                if wins {
                    best = Some((total, length));
                }
            }
        }
        best
    }

    #[test]
    fn the_cycle_is_the_shortest_of_those_with_the_best_mean() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut paying = 0;
        for _ in 0..5_000 {
            let count = rng.random_range(1..12);
            let arcs: Vec<Arc> = (0..rng.random_range(0..3 * count))
                .map(|label| Arc {
                    from: rng.random_range(0..count),
                    to: rng.random_range(0..count),
                    weight: rng.random_range(-3..3),
                    label,
                })
                .collect();
            let found = best_cycle(&arcs, 0, |node| node).map(|labels| {
                let cycle: Vec<Arc> = labels.iter().map(|&it| arcs[it as usize]).collect();
                let onward = cycle.iter().cycle().skip(1);
                assert!(
                    cycle
                        .iter()
                        .zip(onward)
                        .all(|(arc, next)| arc.to == next.from)
                );
                (cycle.iter().map(|arc| arc.weight).sum(), cycle.len())
            });
            paying += u32::from(found.is_some());
            assert_eq!(found, brute_force(count as usize, &arcs), "{arcs:?}");
        }
        assert!((1_000..4_000).contains(&paying), "{paying}");
    }

    #[test]
    fn one_unit_of_profit_shows_around_a_long_two_way_ring() {
        let count = 100_000;
        let height = |node: u32| i64::from(node.wrapping_mul(2_654_435_761) >> 8);
        let mut arcs = Vec::new();
        for from in 0..count {
            for (to, toll) in [((from + 1) % count, 0), ((from + count - 1) % count, 1)] {
                let (weight, label) = (height(to) - height(from) - toll, arcs.len() as u32);
                arcs.push(Arc {
                    from,
                    to,
                    weight,
                    label,
                });
            }
        }
        assert_eq!(best_cycle(&arcs, 0, |node| node), None);
        arcs[0].weight += 1;
        let cycle = best_cycle(&arcs, 0, |node| node).unwrap();
        assert_eq!(cycle.len(), count as usize);
    }
}
