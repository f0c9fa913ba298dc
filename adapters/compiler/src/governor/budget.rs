//! `TACTUS_OVERHEAD_BUDGET`.

use std::fmt;

/// A share of the run's time, in millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Budget(u64);

const WHOLE: u64 = 1_000_000;

impl Budget {
    pub const DEFAULT: Self = Self(WHOLE / 50);

    /// `off` is no budget. The error says what is wrong.
    pub fn parse(text: &str) -> Result<Option<Self>, &'static str> {
        let text = text.trim();
        if ["off", "false", "no", "none"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
            return Ok(None);
        }
        let percent = text.strip_suffix('%').and_then(|it| it.trim_end().parse::<f64>().ok());
        match percent {
            Some(percent) if (0.001..=100.0).contains(&percent) => {
                Ok(Some(Self((percent * (WHOLE / 100) as f64).round() as u64)))
            }
            Some(_) => Err("is not between 0.001% and 100%"),
            // 0.5 could be meant as 0.5% or as 50%.
            None => Err("is neither a percentage, such as 2%, nor off"),
        }
    }

    /// What may be spent in so many ticks.
    pub fn of(self, ticks: u64) -> u64 {
        (u128::from(ticks) * u128::from(self.0) / u128::from(WHOLE)) as u64
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}%", self.0 as f64 / (WHOLE / 100) as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_is_a_percentage_or_off() {
        for text in ["2%", " 2.0 % ", "2%\r"] {
            assert_eq!(Budget::parse(text), Ok(Some(Budget::DEFAULT)));
        }
        assert_eq!(Budget::parse("OFF"), Ok(None));
        assert_eq!(Budget::parse("0.5%").unwrap().unwrap().of(1000), 5);
        assert_eq!(Budget::parse("0.5%").unwrap().unwrap().to_string(), "0.5%");
        for text in ["2", "0.02", "0", "0%", "-1%", "101%", "nan%", "%", "two"] {
            assert!(Budget::parse(text).is_err(), "{text}");
        }
    }
}
