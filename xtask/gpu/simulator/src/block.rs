//! Runs a launch, one block after another.

use cudarc::driver::sys::CUresult::CUDA_ERROR_LAUNCH_TIMEOUT;

use crate::instruction::{Action, Instruction};
use crate::memory::{JUNK, Memory};
use crate::module::{DYNAMIC_SHARED, Function, Module};
use crate::thread::{Surroundings, Thread};
use crate::warp::LANES;
use crate::{Outcome, warp};

pub struct Launch {
    pub module: &'static Module,
    pub kernel: &'static Function,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: [u32; 3],
    pub shared_bytes: u32,
    pub arguments: Vec<Vec<u8>>,
}

fn coordinates([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

impl Launch {
    pub fn run(&self, global: &mut Memory) -> Outcome {
        for block in coordinates(self.grid) {
            let mut around = Surroundings { module: self.module, global, shared: self.module.shared.clone() };
            around.shared.insert(DYNAMIC_SHARED, vec![JUNK; self.shared_bytes as usize]);
            let threads = coordinates(self.block).zip(0..).map(|(thread, number)| {
                let others = [number % LANES as u32, number / LANES as u32, self.shared_bytes];
                let special = [thread, self.block, block, self.grid, self.cluster, others];
                Thread::new(self.kernel, &self.arguments, std::array::from_fn(|index| special.as_flattened()[index]))
            });
            run_block(&mut threads.collect::<Vec<_>>(), &mut around)?;
        }
        Ok(())
    }
}

fn run_block<'a>(threads: &mut [Thread<'a>], around: &mut Surroundings<'a>) -> Outcome {
    loop {
        for warp in threads.chunks_mut(LANES) {
            loop {
                warp.iter_mut().try_for_each(|thread| thread.run(around))?;
                if !warp::advance(warp, around)? {
                    break;
                }
            }
        }
        if threads.iter().all(|thread| thread.has_ended) {
            return Ok(());
        }
        // Otherwise the threads wait for each other for ever.
        (0..16).find_map(|number| open_barrier(threads, number)).ok_or(CUDA_ERROR_LAUNCH_TIMEOUT)?;
    }
}

/// Lets the threads at a barrier go on, if they are enough.
fn open_barrier(threads: &mut [Thread<'_>], number: u32) -> Option<()> {
    let alive = threads.iter().filter(|thread| !thread.has_ended).count();
    let (mut arrived, mut votes, mut expected) = (Vec::new(), Vec::new(), alive);
    for (index, thread) in threads.iter().enumerate() {
        let Some(Instruction { action: Action::Barrier(vote), operands, .. }) = thread.waits_at else { continue };
        // A vote has its result before the barrier's own operands, and its predicate after them.
        let own = if vote.is_some() { &operands[1..operands.len() - 1] } else { operands };
        if thread.sum(&own[0]) as u32 == number {
            expected = own.get(1).map_or(alive, |count| thread.sum(count) as u32 as usize);
            votes.push((index, thread.sum(&operands[operands.len() - 1])));
            arrived.push((index, vote, &operands[0]));
        }
    }
    let votes = votes.get(..expected)?;
    for &(index, vote, result) in &arrived[..expected] {
        threads[index].set(result, vote.map(|vote| vote.result(votes)));
        threads[index].waits_at = None;
    }
    (expected > 0).then_some(())
}
