//! A reader of JSON. A missing field is null, and asking a value for the wrong type panics.
#![allow(dead_code)] // A bot need not use all of it.

use std::ops::Index;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Boolean(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub fn parse(source: &str) -> Result<Json, String> {
        let mut parser = Parser { rest: source };
        let value = parser.value()?;
        if parser.rest.trim_start().is_empty() {
            Ok(value)
        } else {
            Err(parser.error("the end"))
        }
    }

    /// Returns an object's field, unless it is missing or null.
    pub fn get(&self, name: &str) -> Option<&Json> {
        let fields = match self {
            Json::Object(fields) => fields,
            _ => return None,
        };
        let (_, value) = fields.iter().find(|(key, _)| key == name)?;
        (!value.is_null()).then_some(value)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Json::Null)
    }

    #[track_caller]
    pub fn boolean(&self) -> bool {
        match self {
            Json::Boolean(truth) => *truth,
            _ => panic!("{self:?} is not true or false"),
        }
    }

    #[track_caller]
    pub fn number(&self) -> f64 {
        match self {
            Json::Number(number) => *number,
            _ => panic!("{self:?} is not a number"),
        }
    }

    #[track_caller]
    pub fn integer(&self) -> i64 {
        self.number() as i64
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => panic!("{self:?} is not a string"),
        }
    }

    #[track_caller]
    pub fn items(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            _ => panic!("{self:?} is not a list"),
        }
    }

    /// Returns a list of strings, such as a hand.
    #[track_caller]
    pub fn texts(&self) -> Vec<&str> {
        self.items().iter().map(Json::text).collect()
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, name: &str) -> &Json {
        self.get(name).unwrap_or(&Json::Null)
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn value(&mut self) -> Result<Json, String> {
        if self.take("\"") {
            self.text().map(Json::Text)
        } else if self.take("[") {
            self.sequence("]", Self::value).map(Json::List)
        } else if self.take("{") {
            self.sequence("}", Self::field).map(Json::Object)
        } else if self.take("true") {
            Ok(Json::Boolean(true))
        } else if self.take("false") {
            Ok(Json::Boolean(false))
        } else if self.take("null") {
            Ok(Json::Null)
        } else {
            self.number().map(Json::Number)
        }
    }

    fn sequence<T>(&mut self, end: &str, read: fn(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.take(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(read(self)?);
        }
        Ok(items)
    }

    fn field(&mut self) -> Result<(String, Json), String> {
        self.expect("\"")?;
        let name = self.text()?;
        self.expect(":")?;
        Ok((name, self.value()?))
    }

    fn number(&mut self) -> Result<f64, String> {
        let after = self
            .rest
            .trim_start_matches(|letter| "+-.0123456789eE".contains(letter));
        let digits = &self.rest[..self.rest.len() - after.len()];
        let number = digits.parse().map_err(|_| self.error("a value"))?;
        self.rest = after;
        Ok(number)
    }

    /// Reads a string whose opening quotation mark has been taken.
    fn text(&mut self) -> Result<String, String> {
        let mut text = String::new();
        loop {
            match self.letter()? {
                '"' => return Ok(text),
                '\\' => text.push(self.escaped()?),
                letter => text.push(letter),
            }
        }
    }

    fn escaped(&mut self) -> Result<char, String> {
        match self.letter()? {
            letter @ ('"' | '\\' | '/') => Ok(letter),
            'b' => Ok('\u{8}'),
            'f' => Ok('\u{c}'),
            'n' => Ok('\n'),
            'r' => Ok('\r'),
            't' => Ok('\t'),
            'u' => self.code_point(),
            _ => Err(self.error("an escape")),
        }
    }

    /// A code point above U+FFFF comes as two escapes.
    fn code_point(&mut self) -> Result<char, String> {
        let mut code = self.hex()?;
        if (0xD800..0xDC00).contains(&code) {
            self.expect("\\u")?;
            code = 0x10000 + ((code & 0x3FF) << 10) + (self.hex()? & 0x3FF);
        }
        char::from_u32(code).ok_or_else(|| self.error("a character"))
    }

    fn hex(&mut self) -> Result<u32, String> {
        (0..4).try_fold(0, |code, _| {
            let digit = self.letter()?.to_digit(16);
            Ok(16 * code + digit.ok_or_else(|| self.error("a hex digit"))?)
        })
    }

    fn letter(&mut self) -> Result<char, String> {
        let letter = self.rest.chars().next().ok_or_else(|| self.error("more"))?;
        self.rest = &self.rest[letter.len_utf8()..];
        Ok(letter)
    }

    fn take(&mut self, word: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), String> {
        self.take(word).then_some(()).ok_or_else(|| self.error(word))
    }

    fn error(&self, wanted: &str) -> String {
        format!("bad JSON: expected {wanted} at: {:.40}", self.rest)
    }
}
