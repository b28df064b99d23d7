//! Adam (Kingma and Ba, 2015).

const MEAN_DECAY: f32 = 0.9;
const SQUARE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-5;
/// Smaller slopes count as zero. The averages of a rare input decay towards
/// subnormal numbers, which some processors work on a hundred times slower.
const NEGLIGIBLE: f32 = 1e-15;

/// One step's factors, with the correction for averages that start at zero.
#[derive(Clone, Copy)]
pub(super) struct Adam {
    gradient_scale: f32,
    rate: f32,
    epsilon: f32,
}

impl Adam {
    /// Step number `step`, from 1, on a gradient multiplied by `gradient_scale`.
    pub fn new(step: u64, learning_rate: f64, gradient_scale: f64) -> Self {
        let filled = |decay: f32| 1.0 - f64::from(decay).powf(step as f64);
        let root = filled(SQUARE_DECAY).sqrt();
        Self {
            gradient_scale: gradient_scale as f32,
            rate: (learning_rate * root / filled(MEAN_DECAY)) as f32,
            epsilon: EPSILON * root as f32,
        }
    }

    /// Moves `parameters` down their `gradient`.
    #[inline(always)]
    pub fn apply(
        self,
        parameters: &mut [f32],
        gradient: &[f32],
        means: &mut [f32],
        squares: &mut [f32],
    ) {
        let averages = means.iter_mut().zip(squares);
        for ((parameter, &slope), (mean, square)) in
            parameters.iter_mut().zip(gradient).zip(averages)
        {
            self.step(parameter, slope, mean, square);
        }
    }

    /// Does what [`Self::apply`] would with a gradient of zero.
    #[inline(always)]
    pub fn coast(self, parameters: &mut [f32], means: &mut [f32], squares: &mut [f32]) {
        if means.iter().fold(0, |bits, mean| bits | mean.to_bits()) == 0 {
            for square in squares {
                *square = flush(SQUARE_DECAY * *square, NEGLIGIBLE * NEGLIGIBLE);
            }
        } else {
            for ((parameter, mean), square) in parameters.iter_mut().zip(means).zip(squares) {
                self.step(parameter, 0.0, mean, square);
            }
        }
    }

    #[inline(always)]
    fn step(self, parameter: &mut f32, slope: f32, mean: &mut f32, square: &mut f32) {
        let slope = flush(slope * self.gradient_scale, NEGLIGIBLE);
        let new_mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope;
        let new_square = SQUARE_DECAY * *square + (1.0 - SQUARE_DECAY) * slope * slope;
        *mean = flush(new_mean, NEGLIGIBLE);
        *square = flush(new_square, NEGLIGIBLE * NEGLIGIBLE);
        *parameter -= self.rate * new_mean / (new_square.sqrt() + self.epsilon);
    }
}

#[inline(always)]
fn flush(value: f32, least: f32) -> f32 {
    if value.abs() < least { 0.0 } else { value }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_steps_match_worked_numbers() {
        let (mut parameter, mut mean, mut square) = ([1.0], [0.0], [0.0]);
        Adam::new(1, 0.1, 1.0).apply(&mut parameter, &[2.0], &mut mean, &mut square);
        assert!((parameter[0] - 0.9).abs() < 1e-5);
        // The mean is 0.08 / 0.19, and the square is 0.004996 / 0.001999.
        Adam::new(2, 0.1, 0.5).apply(&mut parameter, &[-2.0], &mut mean, &mut square);
        assert!((parameter[0] - 0.873_366).abs() < 1e-5);
    }

    #[test]
    fn coasting_is_a_step_with_no_gradient() {
        let mut stepped = ([1.0], [1e-3], [1e-6]);
        let mut coasted = stepped;
        for step in 1..100_000 {
            let adam = Adam::new(step, 0.1, 0.7);
            adam.apply(&mut stepped.0, &[0.0], &mut stepped.1, &mut stepped.2);
            adam.coast(&mut coasted.0, &mut coasted.1, &mut coasted.2);
            assert_eq!(stepped, coasted);
        }
    }

    #[test]
    fn averages_of_an_unused_input_never_turn_subnormal() {
        let (mut parameter, mut mean, mut square) = ([1.0], [1e-3], [1e-6]);
        for step in 1..100_000 {
            Adam::new(step, 0.1, 1.0).apply(&mut parameter, &[0.0], &mut mean, &mut square);
            assert!(!mean[0].is_subnormal() && !square[0].is_subnormal());
        }
        assert_eq!((mean, square), ([0.0], [0.0]));
    }
}
