//! Decides which values own their buffers, and where each owner lets go.
//!
//! A join *borrows* a buffer from a value that dominates it, and that lender then lives for as long as the join does.
//! From any other value it *takes* the buffer, and with it the ownership. It also takes it from a dominating value that
//! has no more use for it. Values of one site that may share a taken buffer form a *group*, and live equally long. So
//! an owner is freed with no question about aliases, except where a join takes a buffer that only may be the owner's.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Block, Body, Dominance, InsertPoint, Op};

use super::graph::{Graph, Id, Ids, Kind, Ownership, Purpose, Site};
use super::liveness::{End, Lifetime, Moment};
use crate::bufferize::Execution;

/// A join inherits the lenders of what it takes. With this limit, their number does not grow along a chain of joins.
const MOST_INHERITED_LENDERS: usize = 8;

/// What takes a buffer from a value that dominates it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taker {
    /// The arguments of a block.
    Block(Block),
    /// An op with regions, through its operands.
    Entry(Op),
    /// An op that runs exactly one region, through the terminators of all.
    Exits(Op),
}

/// What is known about a node that is its own [root](Plan::roots).
#[derive(Clone, Default)]
pub(super) struct Holder {
    pub ownership: Ownership,
    pub lenders: Ids,
    /// The first of its group. None until its site has been reached.
    leader: Option<Id>,
    /// For a leader, all in its group.
    members: Ids,
    taker: Option<Taker>,
}

#[derive(Default)]
pub(super) struct Plan {
    /// For each node, the first value that is sure to have the same buffer: itself, or one that dominates it.
    pub roots: Vec<Id>,
    pub holders: Vec<Holder>,
    /// The owners that let go in the middle of a block.
    pub frees: Vec<(InsertPoint, Id)>,
    /// For each handover, the owners and their borrowers that do not live beyond it.
    pub dying: Vec<Ids>,
}

impl Plan {
    pub fn of(body: &Body, graph: &Graph) -> Self {
        let count = graph.nodes.len();
        let plan = Self {
            roots: (0..count).collect(),
            holders: vec![Holder::default(); count],
            frees: Vec::new(),
            dying: vec![Ids::new(); graph.handovers.len()],
        };
        let lifetimes = std::iter::repeat_with(|| None).take(count).collect();
        let mut planner = Planner { body, graph, plan, dominance: Dominance::default(), lifetimes };
        planner.find_roots();
        let mut uses = vec![Vec::new(); count];
        graph.uses.iter().for_each(|&(id, op, purpose)| uses[planner.plan.roots[id]].push((op, purpose)));
        for (site, ids) in &graph.sites {
            let ids: Ids = ids.iter().copied().filter(|&id| planner.plan.roots[id] == id).collect();
            planner.settle(*site, &ids);
            planner.measure(*site, &ids, &uses);
        }
        planner.find_ends();
        planner.plan
    }

    /// All that may share a taken buffer with a root, itself included.
    pub fn group(&self, id: Id) -> &[Id] {
        self.holders[id].leader.map_or(&[], |leader| &self.holders[leader].members)
    }
}

struct Planner<'a> {
    body: &'a Body,
    graph: &'a Graph,
    plan: Plan,
    dominance: Dominance,
    /// For the leader of each group whose lifetime matters: it owns, or borrows from one that matters.
    lifetimes: Vec<Option<Lifetime>>,
}

impl Planner<'_> {
    fn dominates(&mut self, id: Id, site: Site) -> bool {
        let (body, node) = (self.body, &self.graph.nodes[id]);
        let Some(value) = node.value else { return false };
        match site {
            Site::Exit => matches!(node.kind, Kind::Parameter(_)),
            Site::Op(op) => self.dominance.value_dominates(body, value, op),
            Site::Block(block) => {
                body.defining_block(value) != Some(block)
                    && body.first_op(block).is_some_and(|op| self.dominance.value_dominates(body, value, op))
            }
        }
    }

    fn find_roots(&mut self) {
        let (graph, mut is_known) = (self.graph, vec![false; self.graph.nodes.len()]);
        for (site, ids) in &graph.sites {
            for &id in ids {
                self.plan.roots[id] = match graph.nodes[id].kind {
                    Kind::View => self.plan.roots[graph.nodes[id].sources[0]],
                    Kind::Join => self.only_source(id, *site, &is_known).unwrap_or(id),
                    Kind::Parameter(_) | Kind::Computed(_) => id,
                };
                is_known[id] = true;
            }
        }
    }

    /// The one buffer that a join can have, as in a loop that works in place.
    fn only_source(&mut self, join: Id, site: Site, is_known: &[bool]) -> Option<Id> {
        let (graph, mut found, mut seen) = (self.graph, None, FxHashSet::from_iter([join]));
        let mut pending = graph.nodes[join].sources.to_vec();
        while let Some(id) = pending.pop().map(|id| self.plan.roots[id]) {
            if !seen.insert(id) {
                continue;
            } else if self.dominates(id, site) {
                found.replace(id).is_none().then_some(())?;
            } else {
                (!is_known[id] && matches!(graph.nodes[id].kind, Kind::View | Kind::Join)).then_some(())?;
                pending.extend(&graph.nodes[id].sources);
            }
        }
        found
    }

    fn lends_to(&mut self, id: Id, site: Site) -> bool {
        let is_taken = self.plan.holders[id].taker.is_some_and(|taker| match taker {
            Taker::Exits(op) => site == Site::Op(op),
            Taker::Block(_) | Taker::Entry(_) => true,
        });
        !is_taken && self.dominates(id, site)
    }

    /// As far as is known so far: nothing is for a join whose site has not been reached.
    fn ownership(&self, id: Id) -> Ownership {
        match self.graph.nodes[id].kind {
            Kind::Computed(ownership) if !self.graph.nodes[id].escapes => ownership,
            _ => self.plan.holders[id].ownership,
        }
    }

    /// Finds the ownership, the lenders and the groups of a site's roots.
    fn settle(&mut self, site: Site, ids: &[Id]) {
        let (graph, mut first_to_take) = (self.graph, FxHashMap::default());
        // A union-find forest over places in `ids`.
        let mut links: Vec<usize> = (0..ids.len()).collect();
        for (place, &id) in ids.iter().enumerate() {
            let node = &graph.nodes[id];
            let (lenders, taken) = match node.kind {
                Kind::Join => self.trace(id, site),
                _ => (node.sources.iter().map(|&source| self.plan.roots[source]).collect(), node.mates.to_vec()),
            };
            let takes_owner = node.kind == Kind::Join && taken.iter().any(|&it| self.ownership(it) != Ownership::Never);
            let ownership = if takes_owner && !node.escapes { Ownership::Flagged } else { self.ownership(id) };
            (self.plan.holders[id].ownership, self.plan.holders[id].lenders) = (ownership, lenders);
            for shared in taken.into_iter().chain([id]).filter(|_| ids.len() > 1) {
                let [a, b] = [place, *first_to_take.entry(shared).or_insert(place)].map(|it| find(&mut links, it));
                links[a.max(b)] = a.min(b);
            }
        }
        for (place, &id) in ids.iter().enumerate() {
            let leader = ids[find(&mut links, place)];
            self.plan.holders[id].leader = Some(leader);
            self.plan.holders[leader].members.push(id);
        }
        for &id in ids.iter().filter(|&&id| graph.nodes[id].kind == Kind::Join) {
            let is_alone = self.plan.holders[id].ownership == Ownership::Flagged && self.plan.group(id).len() == 1;
            let is_taken_owner = |&source: &Id| {
                let root = self.plan.roots[source];
                self.ownership(root) == Ownership::Always && !self.lends_to(root, site)
            };
            if is_alone && graph.nodes[id].sources.iter().all(is_taken_owner) {
                self.plan.holders[id].ownership = Ownership::Always;
            }
        }
    }

    /// The values that a join may borrow its buffer from, and those that it may take it from.
    fn trace(&mut self, join: Id, site: Site) -> (Ids, Vec<Id>) {
        let (graph, mut lenders, mut taken, mut seen) = (self.graph, Ids::new(), Vec::new(), FxHashSet::default());
        let mut pending = graph.nodes[join].sources.to_vec();
        while let Some(id) = pending.pop().map(|id| self.plan.roots[id]) {
            if !seen.insert(id) {
                continue;
            } else if self.lends_to(id, site) {
                lenders.push(id);
                continue;
            }
            taken.push(id);
            match self.plan.holders[id].leader {
                Some(leader) if leader == id => {
                    pending.extend(self.plan.holders[id].lenders.iter().chain(self.plan.group(id)))
                }
                Some(leader) => pending.extend(self.plan.holders[id].lenders.iter().chain([&leader])),
                None => pending.extend(graph.nodes[id].sources.iter().chain(&graph.nodes[id].mates)),
            }
        }
        (lenders, taken)
    }

    fn moment(&self, op: Op) -> Moment {
        Some((self.graph.times[&op], op))
    }

    /// Gives each of a site's groups the lifetime of its own uses, and finds what can take its buffer.
    fn measure(&mut self, site: Site, ids: &[Id], uses: &[Vec<(Op, Purpose)>]) {
        let body = self.body;
        let (home, start) = match site {
            Site::Block(block) => (Some(block), None),
            Site::Op(op) => (body.parent_block(op), self.moment(op)),
            Site::Exit => (None, None),
        };
        let Some(home) = home else { return };
        let region = body.block_region(home);
        for &leader in ids {
            let Holder { members, ownership, lenders, .. } = &self.plan.holders[leader];
            let matters = |&id: &Id| self.plan.holders[id].leader.is_some_and(|it| self.lifetimes[it].is_some());
            let mut holders = members.iter().map(|&member| &self.plan.holders[member]);
            if !holders.any(|it| it.ownership != Ownership::Never || it.lenders.iter().any(matters)) {
                continue;
            }
            let (mut lifetime, mut local_uses) = (Lifetime::new(home, start), Vec::new());
            for &(user, purpose) in members.iter().flat_map(|&member| &uses[member]) {
                let outer = body.ancestors(user).find(|&op| body.parent_region(op) == region);
                let (outer, block) = outer.zip(outer.and_then(|op| body.parent_block(op))).expect("a use is in scope");
                lifetime.reach(body, block, self.moment(outer));
                local_uses.push((outer, user, purpose));
            }
            if members.len() == 1 && *ownership != Ownership::Never && lenders.len() <= MOST_INHERITED_LENDERS {
                self.plan.holders[leader].taker = self.taker(&lifetime, &local_uses);
            }
            self.lifetimes[leader] = Some(lifetime);
        }
    }

    /// The only borrower that a value would have, if that comes after its last use. Each use is given as the op around
    /// it in the value's region, the user, and its purpose.
    fn taker(&self, lifetime: &Lifetime, uses: &[(Op, Op, Purpose)]) -> Option<Taker> {
        let (body, graph, mut only) = (self.body, self.graph, None);
        for &(outer, user, purpose) in uses {
            let join = match purpose {
                Purpose::Flow(join) if self.plan.roots[join] == join => Some(join),
                Purpose::Flow(_) | Purpose::Access => continue,
                Purpose::Lending => None,
            };
            let taker = if outer != user {
                Taker::Exits(outer)
            } else if !body.successors(user).is_empty() {
                Taker::Block(body.defining_block(graph.value(join?))?)
            } else if body.next_op(user).is_some() {
                join.map(|_| Taker::Entry(user))?
            } else {
                // What leaves the region is taken in any case.
                continue;
            };
            (*only.get_or_insert(taker) == taker).then_some(())?;
        }
        let uses_in = |op| uses.iter().filter(move |&&(outer, ..)| outer == op);
        only.filter(|&taker| match taker {
            Taker::Block(block) => !lifetime.is_live_in(block),
            Taker::Entry(op) => {
                let is_taken = |join: Id| self.plan.roots[join] == join;
                lifetime.ends_after(body, op)
                    && uses_in(op).all(|&(_, user, it)| user == op && matches!(it, Purpose::Flow(to) if is_taken(to)))
            }
            Taker::Exits(op) => {
                // With results, a choice cannot run none of its regions.
                let runs_once = graph.executions[&op] == Execution::Choice && !body.results(op).is_empty();
                runs_once && lifetime.ends_after(body, op) && uses_in(op).all(|&(_, user, _)| user != op)
            }
        })
    }

    /// Extends each lender's lifetime over those of its borrowers, and records where it then ends.
    fn find_ends(&mut self) {
        let (body, graph, mut finished) = (self.body, self.graph, Vec::new());
        for &leader in graph.sites.iter().rev().flat_map(|(_, ids)| ids.iter().rev()) {
            let Some(lifetime) = self.lifetimes[leader].take() else { continue };
            let holders = &self.plan.holders;
            let lenders = holders[leader].members.iter().flat_map(|&member| &holders[member].lenders);
            for lender in lenders.filter_map(|&lender| holders[lender].leader) {
                self.lifetimes[lender].iter_mut().for_each(|it| it.cover(body, &lifetime));
            }
            finished.push((leader, lifetime.ends(body)));
        }
        for (leader, ends) in finished.into_iter().rev() {
            ends.into_iter().for_each(|end| self.record_end(leader, end));
        }
    }

    fn record_end(&mut self, leader: Id, end: End) {
        let (body, graph, Plan { holders, frees, dying, .. }) = (self.body, self.graph, &mut self.plan);
        let Holder { members, taker, .. } = &holders[leader];
        let mut die_at =
            |op: Op, successor: usize| dying[graph.handovers_of[&op] + successor].extend_from_slice(members);
        let point = match end {
            End::Edge(branch, successor) => return die_at(branch, successor),
            End::After(op) if *taker == Some(Taker::Exits(op)) => {
                let lasts = body.regions(op).iter().flat_map(|&it| body.blocks(it)).filter_map(|it| body.last_op(it));
                return lasts.filter(|&last| body.successors(last).is_empty()).for_each(|exit| die_at(exit, 0));
            }
            End::After(op)
                if *taker == Some(Taker::Entry(op))
                    || (body.next_op(op).is_none() && graph.handovers_of.contains_key(&op)) =>
            {
                return (0..body.successors(op).len().max(1)).for_each(|successor| die_at(op, successor));
            }
            End::After(op) => InsertPoint::after(body, op),
            End::Start(block) => InsertPoint::start(body, block),
        };
        frees.extend(members.iter().filter(|&&id| holders[id].ownership != Ownership::Never).map(|&id| (point, id)));
    }
}

fn find(links: &mut [usize], mut place: usize) -> usize {
    while links[place] != place {
        links[place] = links[links[place]];
        place = links[place];
    }
    place
}
