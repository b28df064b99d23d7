//! What grammatical wants must also satisfy to make sense.

use super::{Condition, Number, Range, Rungs, Verb, Want, Wants, WantsError};

/// Lighter wants would vanish in the ledger's rounding; heavier ones could overflow it.
const WEIGHTS: std::ops::RangeInclusive<f64> = 1e-5..=1e5;

impl Wants {
    pub(super) fn checked(self) -> Result<Self, WantsError> {
        let mut previous = None;
        for want in &self.wants {
            check_place(want, previous)?;
            check_want(want)?;
            previous = Some(want);
        }
        self.check_counted()?;
        Ok(self)
    }
}

fn check_place(want: &Want, previous: Option<&Want>) -> Result<(), WantsError> {
    let follows_keep =
        previous.is_some_and(|previous| matches!(previous.verb, Verb::Keep | Verb::Via));
    if want.verb == Verb::Via && !follows_keep {
        return Err(want.source.error_at(
            "via",
            "this `via` has no `keep` to serve",
            "put it on the line after the `keep` that it is a means to",
        ));
    }
    if want.follows && !previous.is_some_and(Want::can_arrive) {
        return Err(want.source.error_at(
            "then",
            "this `then` has nothing to wait for",
            "put it after a `reach`, or after a `grow` with `once` or `up to`",
        ));
    }
    let is_link = want.follows || want.verb == Verb::Via;
    let parent_has_pattern = previous.is_some_and(|it| it.verb != Verb::Via && it.has_pattern());
    if is_link && parent_has_pattern || want.follows && want.has_pattern() {
        return Err(want.source.error_at(
            "",
            "a `*` makes several wants, so it is unclear which one this line is tied to",
            "name the senses one by one",
        ));
    }
    Ok(())
}

fn check_want(want: &Want) -> Result<(), WantsError> {
    let mistake = |word, problem: &str, help: &str| Err(want.source.error_at(word, problem, help));
    if want.weight.is_some_and(|weight| !WEIGHTS.contains(&weight)) {
        let help = format!("use a weight from {} to {}", WEIGHTS.start(), WEIGHTS.end());
        return mistake("weight", "this weight is out of range", &help);
    }
    if want.has_pattern() && want.conditions.len() > 1 {
        return mistake(
            "*",
            "a `*` cannot go with `and`",
            "name the senses one by one",
        );
    }
    if want.verb != Verb::Grow {
        return want
            .conditions
            .iter()
            .try_for_each(|condition| check_limits(want, condition));
    }
    let sense = &want.conditions[0].sense;
    match want.growth.up_to {
        None if sense.total.is_some() && want.growth.rungs == Rungs::Equal => mistake(
            "",
            &format!("a loop could raise `{sense}` for ever"),
            "add `once`, `fading` or `up to N`",
        ),
        Some(top) if sense.total.is_some() && top <= 0.0 => mistake(
            "up",
            &format!("`{sense}` starts at 0"),
            "use `up to` with a number above 0",
        ),
        _ => Ok(()),
    }
}

fn check_limits(want: &Want, condition: &Condition) -> Result<(), WantsError> {
    let mistake =
        |word, problem: String, help: String| Err(want.source.error_at(word, problem, help));
    let Condition {
        sense,
        range,
        restore,
        worst,
        scale,
    } = condition;
    let is_never = want.verb == Verb::Never;
    if let Range::Between(low, high) = *range {
        let (a, b) = (Number(low), Number(high));
        if low > high {
            let help = format!("write `between {b} and {a}`");
            return mistake("between", format!("{a} is above {b}"), help);
        }
        if is_never && low == high {
            let problem = "the limits themselves are allowed, so this forbids nothing";
            return mistake(
                "between",
                problem.into(),
                format!("widen the range around {a}"),
            );
        }
    }
    let is_inside = |x: f64| match *range {
        Range::Above(low) => x >= low,
        Range::Below(high) => x <= high,
        Range::Between(low, high) => (low..=high).contains(&x),
        Range::Rising => true,
    };
    let is_limit = |x: f64| match *range {
        Range::Above(limit) | Range::Below(limit) => x == limit,
        Range::Between(low, high) => x == low || x == high,
        Range::Rising => false,
    };
    if let Some(target) = restore.filter(|&target| !is_inside(target)) {
        return mistake(
            "restore",
            format!(
                "`{sense}` is kept {range} but restored to {}",
                Number(target)
            ),
            format!("restore it to a value {range}"),
        );
    }
    let Some(worst) = *worst else { return Ok(()) };
    if scale.is_some() {
        let problem = "`worst` and `scale` both set how fast the cost rises";
        return mistake("scale", problem.into(), "keep one of them".into());
    }
    let is_harmful = match restore {
        _ if !is_limit(worst) => is_inside(worst) == is_never,
        Some(target) => !is_limit(*target),
        None => false,
    };
    if !is_harmful {
        let side = if is_never {
            "is well"
        } else {
            "is far from being"
        };
        return mistake(
            "worst",
            format!(
                "`{sense}` at {} does not break this want, so it cannot be the worst",
                Number(worst)
            ),
            format!("give a value that {side} {range}"),
        );
    }
    Ok(())
}
