//! The methods that a wrapping world leaves to the world inside it.

/// Implements the named methods of [`World`](crate::World) by calling those of a field.
///
/// ```
/// use iga_worlds::{Action, Depot, Step, World, WorldError};
///
/// struct Unpaid(Depot);
///
/// impl World for Unpaid {
///     iga_worlds::forward!(0: spec, reset, observe, sense, measure, legend, render);
///
///     fn step(&mut self, action: Action<'_>) -> Result<Step, WorldError> {
///         Ok(Step { reward: 0.0, ..self.0.step(action)? })
///     }
/// }
/// ```
#[macro_export]
macro_rules! forward {
    ($inner:tt: $($method:ident),+) => {
        $($crate::forward!(@$method $inner);)+
    };
    (@spec $inner:tt) => {
        fn spec(&self) -> &$crate::Spec {
            self.$inner.spec()
        }
    };
    (@reset $inner:tt) => {
        fn reset(&mut self, seed: u64) -> Result<(), $crate::WorldError> {
            self.$inner.reset(seed)
        }
    };
    (@step $inner:tt) => {
        #[inline]
        fn step(&mut self, action: $crate::Action<'_>) -> Result<$crate::Step, $crate::WorldError> {
            self.$inner.step(action)
        }
    };
    (@prefetch $inner:tt) => {
        fn prefetch(&self) {
            self.$inner.prefetch();
        }
    };
    (@observe $inner:tt) => {
        #[inline]
        fn observe(&self, observation: $crate::Observation<'_>) {
            self.$inner.observe(observation);
        }
    };
    (@sense $inner:tt) => {
        #[inline]
        fn sense(&self, readings: &mut [f64]) -> bool {
            self.$inner.sense(readings)
        }
    };
    (@measure $inner:tt) => {
        fn measure(&self, measures: &mut [f64]) {
            self.$inner.measure(measures);
        }
    };
    (@legend $inner:tt) => {
        fn legend(&self) -> Vec<$crate::Field> {
            self.$inner.legend()
        }
    };
    (@render $inner:tt) => {
        fn render(&self) -> Option<$crate::Frame> {
            self.$inner.render()
        }
    };
    (@state_key $inner:tt) => {
        fn state_key(&self, key: &mut Vec<u8>) -> bool {
            self.$inner.state_key(key)
        }
    };
}
