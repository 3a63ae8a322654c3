//! `datetime`: a moment in UTC, to the second.

use std::time::{SystemTime, UNIX_EPOCH};

use time::{Date, Month, Time, UtcDateTime};

use super::vector::assign;
use crate::{Binder, HostType};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DateTime(UtcDateTime);

impl HostType for DateTime {}

impl DateTime {
    const EPOCH: Self = Self(UtcDateTime::UNIX_EPOCH);

    pub fn at(moment: SystemTime) -> Self {
        let seconds = moment.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs());
        Self::EPOCH.plus(seconds.try_into().unwrap_or(i64::MAX))
    }

    /// Stops at the years -9999 and 9999.
    fn plus(&self, seconds: i64) -> Self {
        let moment = UtcDateTime::from_unix_timestamp(self.0.unix_timestamp().saturating_add(seconds));
        Self(moment.unwrap_or(if seconds < 0 { UtcDateTime::MIN } else { UtcDateTime::MAX }))
    }

    fn minus(&self, seconds: i64) -> Self {
        self.plus(seconds.saturating_neg())
    }

    fn set_date(&mut self, year: u32, month: u32, day: u32) -> bool {
        let date = || {
            let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
            Date::from_calendar_date(year.try_into().ok()?, month, day.try_into().ok()?).ok()
        };
        date().map(|date| self.0 = self.0.replace_date(date)).is_some()
    }

    fn set_time(&mut self, hour: u32, minute: u32, second: u32) -> bool {
        let time = || Time::from_hms(hour.try_into().ok()?, minute.try_into().ok()?, second.try_into().ok()?).ok();
        time().map(|time| self.0 = self.0.replace_time(time)).is_some()
    }
}

pub fn bind(b: &mut Binder, has_clock: bool) {
    type D = DateTime;
    let now = move || if has_clock { D::at(SystemTime::now()) } else { D::EPOCH };
    let from_parts = move |year: u32, month: u32, day: u32, hour: u32, minute: u32, second: u32| {
        let mut moment = now();
        moment.set_date(year, month, day);
        moment.set_time(hour, minute, second);
        moment
    };
    let mut t = b.value_type::<D>("datetime");
    t.doc("A moment in UTC, to the second. Adding a number adds seconds.");
    t.constructor(now).doc("The present moment.");
    t.constructor(from_parts)
        .params(["year", "month", "day", "hour = 0", "minute = 0", "second = 0"])
        .doc("A date or a time that does not exist is left as the present one.");
    t.copyable();
    t.getter("year", |d: &D| d.0.year() as u32);
    t.getter("month", |d: &D| d.0.month() as u32).doc("From 1 to 12.");
    t.getter("day", |d: &D| u32::from(d.0.day())).doc("From 1 to 31.");
    t.getter("hour", |d: &D| u32::from(d.0.hour()));
    t.getter("minute", |d: &D| u32::from(d.0.minute()));
    t.getter("second", |d: &D| u32::from(d.0.second()));
    t.getter("weekDay", |d: &D| u32::from(d.0.weekday().number_days_from_sunday())).doc("Sunday is 0.");
    t.method("setDate", D::set_date).params(["year", "month", "day"]).doc("Changes the date, if there is such a date.");
    t.method("setTime", D::set_time)
        .params(["hour", "minute", "second"])
        .doc("Changes the time, if there is such a time.");
    t.method("opSub", |a: &D, b: &D| a.0.unix_timestamp() - b.0.unix_timestamp()).params(["other"]);
    t.method("opAdd", D::plus).params(["seconds"]);
    t.method("opAdd_r", D::plus).params(["seconds"]);
    t.method("opSub", D::minus).params(["seconds"]);
    t.method("opSub_r", D::minus).params(["seconds"]);
    t.method("opAddAssign", |d: &mut D, seconds: i64| assign(d, d.plus(seconds))).params(["seconds"]);
    t.method("opSubAssign", |d: &mut D, seconds: i64| assign(d, d.minus(seconds))).params(["seconds"]);
    t.method("opEquals", D::eq).params(["other"]);
    t.method("opCmp", |a: &D, b: &D| a.cmp(b) as i32).params(["other"]);
}
