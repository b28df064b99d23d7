//! Sets of up to 64 things as the bits of a number, which a step can test without branching.

/// A bit for each of up to 64 counts: whether it is at least `least`, which must be below 128.
#[inline(always)]
pub(super) fn at_least(counts: &[[u8; 8]], least: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    const TOPS: u64 = ONES << 7;
    // Eight counts at once: the sum sets each byte's top bit, and the product gathers them.
    counts.iter().rev().fold(0, |bits, &row| {
        let row = u64::from_le_bytes(row);
        let tops = (row | ((row & !TOPS) + ONES * u64::from(128 - least))) & TOPS;
        bits << 8 | (tops >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

/// The places of the ones in `bits`, lowest first.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn eight_counts_at_once_compare_as_they_would_alone() {
        for least in 0..128 {
            for first in 0..=u8::MAX {
                let counts: [u8; 64] =
                    std::array::from_fn(|at| first.wrapping_add((at * 37) as u8));
                let expected = (0..64).filter(|&at| counts[at] >= least);
                assert!(set_bits(at_least(counts.as_chunks().0, least)).eq(expected));
            }
        }
    }
}
