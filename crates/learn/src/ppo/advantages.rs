//! Generalised advantage estimation (Schulman and others, 2016).

/// What a step led to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum After {
    /// The next step of the rollout, in the same life.
    NextStep,
    /// A state of this value, at a time-out or at the rollout's end. The life
    /// could have gone on, so its future still counts (Pardo and others, 2018).
    Cut(f32),
    /// Nothing: the life is over.
    End,
}

/// One step of one world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transition {
    /// The value of the state that it left.
    pub value: f32,
    pub reward: f32,
    pub after: After,
}

/// Writes the advantage of each transition. Both are stored step by step, `worlds` to a step.
///
/// With `δₜ = scale·rₜ + γ·V(sₜ₊₁) − V(sₜ)`, the advantage is `Aₜ = δₜ + γλ·Aₜ₊₁`,
/// where `Aₜ₊₁` counts only if step `t + 1` follows in the same life.
pub(super) fn estimate(
    transitions: &[Transition],
    worlds: usize,
    scale: f64,
    discount: f32,
    lambda: f32,
    advantages: &mut [f32],
) {
    for (at, transition) in transitions.iter().enumerate().rev() {
        let future = match transition.after {
            After::NextStep => transitions[at + worlds].value + lambda * advantages[at + worlds],
            After::Cut(value) => value,
            After::End => 0.0,
        };
        let reward = (scale * f64::from(transition.reward)) as f32;
        advantages[at] = reward + discount * future - transition.value;
    }
}

#[cfg(test)]
mod tests {
    use super::After::*;
    use super::*;

    fn advantages(steps: &[(f32, f32, After)], worlds: usize, scale: f64, lambda: f32) -> Vec<f32> {
        let transitions: Vec<_> = (steps.iter())
            .map(|&(value, reward, after)| Transition {
                value,
                reward,
                after,
            })
            .collect();
        let mut out = vec![f32::NAN; steps.len()];
        estimate(&transitions, worlds, scale, 0.5, lambda, &mut out);
        out
    }

    const LIFE: [(f32, f32, After); 3] = [
        (1.0, 1.0, NextStep),
        (2.0, 0.0, NextStep),
        (4.0, 3.0, Cut(8.0)),
    ];

    #[test]
    fn advantages_match_worked_numbers() {
        // The errors are 1, 0 and 3, and γλ is a quarter.
        assert_eq!(advantages(&LIFE, 1, 1.0, 0.5), [1.1875, 0.75, 3.0]);
    }

    #[test]
    fn lambda_runs_from_one_step_errors_to_whole_returns() {
        assert_eq!(advantages(&LIFE, 1, 1.0, 0.0), [1.0, 0.0, 3.0]);
        assert_eq!(
            advantages(&LIFE, 1, 1.0, 1.0),
            [2.75 - 1.0, 3.5 - 2.0, 7.0 - 4.0]
        );
    }

    #[test]
    fn the_scale_applies_to_rewards_alone() {
        assert_eq!(advantages(&LIFE, 1, 2.0, 0.0), [2.0, 0.0, 6.0]);
    }

    #[test]
    fn nothing_flows_back_from_the_next_life_or_another_world() {
        let steps = [
            (1.0, 2.0, End),
            (1.0, 2.0, Cut(6.0)),
            (50.0, 100.0, End),
            (70.0, 100.0, End),
        ];
        assert_eq!(advantages(&steps, 2, 1.0, 1.0), [1.0, 4.0, 50.0, 30.0]);
    }
}
