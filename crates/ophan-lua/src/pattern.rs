//! Lua's patterns. Lua's own matcher can backtrack for years without reaching a hook; this one counts its steps.

/// As in Lua.
const MAX_CAPTURES: usize = 32;
const MAX_DEPTH: usize = 200;

#[derive(Debug)]
pub enum Failure {
    Malformed(&'static str),
    OutOfSteps,
}

type Result<T> = std::result::Result<T, Failure>;

#[derive(Clone, Copy)]
pub enum Capture {
    Open(usize),
    Text(usize, usize),
    /// `()`
    Position(usize),
}

pub struct Matcher<'a> {
    subject: &'a [u8],
    pattern: &'a [u8],
    pub captures: Vec<Capture>,
    pub steps_left: u64,
}

impl<'a> Matcher<'a> {
    pub fn new(subject: &'a [u8], pattern: &'a [u8], steps: u64) -> Self {
        Self { subject, pattern, captures: Vec::new(), steps_left: steps }
    }

    /// Where a match that starts at `start` ends.
    pub fn match_at(&mut self, start: usize) -> Result<Option<usize>> {
        self.captures.clear();
        let end = self.rest(start, 0, 0)?;
        if end.is_some() && self.captures.iter().any(|capture| matches!(capture, Capture::Open(_))) {
            return Err(Failure::Malformed("unfinished capture"));
        }
        Ok(end)
    }

    fn step(&mut self, count: usize) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(count as u64).ok_or(Failure::OutOfSteps)?;
        Ok(())
    }

    /// Matches the pattern from `item` on against the subject from `at` on.
    fn rest(&mut self, mut at: usize, mut item: usize, depth: usize) -> Result<Option<usize>> {
        if depth > MAX_DEPTH {
            return Err(Failure::Malformed("pattern too complex"));
        }
        loop {
            self.step(1)?;
            let advanced = match self.pattern[item..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.subject.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Capture::Position(at), at, item + 2, depth),
                [b'(', ..] => return self.open(Capture::Open(at), at, item + 1, depth),
                [b')', ..] => return self.close(at, item + 1, depth),
                [b'%', b'b', open, close, ..] => self.balanced(at, open, close)?.map(|end| (end, item + 4)),
                [b'%', b'b', ..] => return Err(Failure::Malformed("malformed pattern (missing arguments to '%b')")),
                [b'%', b'f', b'[', ..] => {
                    let set = self.class_at(item + 2)?;
                    let has = |index: usize| is_in_class(set, self.subject.get(index).copied().unwrap_or(0));
                    (!has(at.wrapping_sub(1)) && has(at)).then_some((at, item + 2 + set.len()))
                }
                [b'%', b'f', ..] => return Err(Failure::Malformed("missing '[' after '%f' in pattern")),
                [b'%', digit @ b'0'..=b'9', ..] => self.back_reference(at, digit)?.map(|end| (end, item + 2)),
                _ => {
                    let class = self.class_at(item)?;
                    let (after, fits) = (item + class.len(), self.fits(class, at)?);
                    match self.pattern.get(after) {
                        Some(b'?' | b'*' | b'-') if !fits => Some((at, after + 1)),
                        _ if !fits => None,
                        Some(b'?') => match self.rest(at + 1, after + 1, depth + 1)? {
                            None => Some((at, after + 1)),
                            found => return Ok(found),
                        },
                        Some(b'*') => return self.longest(class, at, after + 1, depth),
                        Some(b'+') => return self.longest(class, at + 1, after + 1, depth),
                        Some(b'-') => return self.shortest(class, at, after + 1, depth),
                        _ => Some((at + 1, after)),
                    }
                }
            };
            let Some(next) = advanced else { return Ok(None) };
            (at, item) = next;
        }
    }

    /// The text of the one-character class at `item`.
    fn class_at(&mut self, item: usize) -> Result<&'a [u8]> {
        let pattern = &self.pattern[item..];
        let length = match pattern {
            [b'%'] => return Err(Failure::Malformed("malformed pattern (ends with '%')")),
            [b'%', ..] => 2,
            [b'[', ..] => {
                let mut end = 1 + usize::from(pattern.get(1) == Some(&b'^'));
                loop {
                    end += if pattern.get(end) == Some(&b'%') { 2 } else { 1 };
                    match pattern.get(end) {
                        None => return Err(Failure::Malformed("malformed pattern (missing ']')")),
                        Some(b']') => break end + 1,
                        Some(_) => {}
                    }
                }
            }
            _ => 1,
        };
        self.step(length / 4)?;
        Ok(&pattern[..length])
    }

    fn fits(&mut self, class: &[u8], at: usize) -> Result<bool> {
        self.step(1 + class.len() / 4)?;
        Ok(self.subject.get(at).is_some_and(|&byte| is_in_class(class, byte)))
    }

    fn longest(&mut self, class: &[u8], start: usize, item: usize, depth: usize) -> Result<Option<usize>> {
        let mut end = start;
        while self.fits(class, end)? {
            end += 1;
        }
        (start..=end).rev().find_map(|at| self.rest(at, item, depth + 1).transpose()).transpose()
    }

    fn shortest(&mut self, class: &[u8], mut at: usize, item: usize, depth: usize) -> Result<Option<usize>> {
        loop {
            let found = self.rest(at, item, depth + 1)?;
            if found.is_some() || !self.fits(class, at)? {
                return Ok(found);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, item: usize, depth: usize) -> Result<Option<usize>> {
        if self.captures.len() == MAX_CAPTURES {
            return Err(Failure::Malformed("too many captures"));
        }
        self.captures.push(capture);
        let found = self.rest(at, item, depth + 1)?;
        if found.is_none() {
            self.captures.pop();
        }
        Ok(found)
    }

    fn close(&mut self, at: usize, item: usize, depth: usize) -> Result<Option<usize>> {
        let open = self.captures.iter().enumerate().rev().find_map(|(index, capture)| match capture {
            Capture::Open(start) => Some((index, *start)),
            _ => None,
        });
        let (index, start) = open.ok_or(Failure::Malformed("invalid pattern capture"))?;
        self.captures[index] = Capture::Text(start, at);
        let found = self.rest(at, item, depth + 1)?;
        if found.is_none() {
            self.captures[index] = Capture::Open(start);
        }
        Ok(found)
    }

    fn balanced(&mut self, start: usize, open: u8, close: u8) -> Result<Option<usize>> {
        if self.subject.get(start) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        for at in start + 1..self.subject.len() {
            self.step(1)?;
            match self.subject[at] {
                byte if byte == close && unclosed == 1 => return Ok(Some(at + 1)),
                byte if byte == close => unclosed -= 1,
                byte if byte == open => unclosed += 1,
                _ => {}
            }
        }
        Ok(None)
    }

    fn back_reference(&mut self, at: usize, digit: u8) -> Result<Option<usize>> {
        match self.captures.get(usize::from(digit.wrapping_sub(b'1'))) {
            Some(&Capture::Text(start, end)) => {
                self.step((end - start) / 16)?;
                Ok(self.subject[at..].starts_with(&self.subject[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position(_)) => Ok(None),
            _ => Err(Failure::Malformed("invalid capture index in pattern")),
        }
    }
}

fn is_in_class(class: &[u8], byte: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'%', name] => is_in_named_class(*name, byte),
        [b'[', b'^', members @ .., b']'] => !is_in_set(members, byte),
        [b'[', members @ .., b']'] => is_in_set(members, byte),
        _ => class == [byte],
    }
}

fn is_in_set(mut members: &[u8], byte: u8) -> bool {
    loop {
        let is_member;
        (is_member, members) = match members {
            [] => return false,
            [b'%', name, rest @ ..] => (is_in_named_class(*name, byte), rest),
            [first, b'-', last, rest @ ..] => ((*first..=*last).contains(&byte), rest),
            [only, rest @ ..] => (*only == byte, rest),
        };
        if is_member {
            return true;
        }
    }
}

fn is_in_named_class(name: u8, byte: u8) -> bool {
    let is_member = match name.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return name == byte,
    };
    is_member != name.is_ascii_uppercase()
}
