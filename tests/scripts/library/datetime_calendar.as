// A datetime knows the calendar, and refuses what is not in it.
string show(const datetime &in d) {
    return d.year + "-" + d.month + "-" + d.day + " " + d.hour + ":" + d.minute + ":" + d.second + " " + d.weekDay;
}

void main() {
    datetime leap(2024, 2, 28, 23, 59, 30);
    datetime later = leap + 45;
    println(show(later)); // expect: 2024-2-29 0:0:15 4
    later -= 86400 * 60;
    println(show(later) + " " + (later < leap) + " " + (leap == leap)); // expect: 2023-12-31 0:0:15 0 true true
    println(later.setDate(2023, 2, 29) + " " + later.setTime(24, 0, 0) + " " + later.setDate(1999, 12, 31)); // expect: false false true
    println(show(later) + " " + ((leap + 90) - leap)); // expect: 1999-12-31 0:0:15 5 90
}
