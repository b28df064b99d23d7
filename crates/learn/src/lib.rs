//! One PPO for every world and action type.
