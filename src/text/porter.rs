//! Porter's stemmer ("An algorithm for suffix stripping", 1980), with the departures from it that
//! nltk makes by default, since rouge-score stems with that.

/// A suffix and what replaces it.
type Rule = (&'static [u8], &'static [u8]);

#[rustfmt::skip]
const DOUBLE_SUFFIXES: &[Rule] = &[
    (b"ational", b"ate"), (b"tional", b"tion"), (b"enci", b"ence"), (b"anci", b"ance"),
    (b"izer", b"ize"), (b"bli", b"ble"), (b"entli", b"ent"), (b"eli", b"e"), (b"ousli", b"ous"),
    (b"ization", b"ize"), (b"ation", b"ate"), (b"ator", b"ate"), (b"alism", b"al"),
    (b"iveness", b"ive"), (b"fulness", b"ful"), (b"ousness", b"ous"), (b"aliti", b"al"),
    (b"iviti", b"ive"), (b"biliti", b"ble"), (b"fulli", b"ful"),
];

#[rustfmt::skip]
const DERIVATIONS: &[Rule] = &[
    (b"icate", b"ic"), (b"ative", b""), (b"alize", b"al"), (b"iciti", b"ic"), (b"ical", b"ic"),
    (b"ful", b""), (b"ness", b""),
];

#[rustfmt::skip]
const ENDINGS: &[Rule] = &[
    (b"al", b""), (b"ance", b""), (b"ence", b""), (b"er", b""), (b"ic", b""), (b"able", b""),
    (b"ible", b""), (b"ant", b""), (b"ement", b""), (b"ment", b""), (b"ent", b""), (b"ou", b""),
    (b"ism", b""), (b"ate", b""), (b"iti", b""), (b"ous", b""), (b"ive", b""), (b"ize", b""),
];

/// The stem of `word`, which is lower-case ASCII.
pub(crate) fn stem(word: &str) -> String {
    match word.as_bytes() {
        b"skies" => return "sky".into(),
        b"dying" | b"lying" | b"tying" => return word.replace("ying", "ie"),
        b"innings" | b"outings" | b"cannings" => return word.trim_end_matches('s').into(),
        b"sky" | b"news" | b"inning" | b"outing" | b"canning" => return word.into(),
        b"howe" | b"proceed" | b"exceed" | b"succeed" | [] | [_] | [_, _] => return word.into(),
        _ => {}
    }
    let mut word = Word(word.into());
    word.drop_plural();
    word.drop_participle();
    word.turn_y_to_i();
    word.shorten_double_suffix();
    word.apply(DERIVATIONS, 1);
    word.drop_ending();
    word.tidy();
    String::from_utf8(word.0).expect("only ASCII suffixes were changed")
}

struct Word(Vec<u8>);

impl Word {
    /// Step 1a.
    fn drop_plural(&mut self) {
        match self.0.as_slice() {
            [_, b'i', b'e', b's'] => self.replace(1, b""),
            [.., b's', b's', b'e', b's'] | [.., b'i', b'e', b's'] => self.replace(2, b""),
            [.., b's', b's'] => {}
            [.., b's'] => self.replace(1, b""),
            _ => {}
        }
    }

    /// Step 1b.
    fn drop_participle(&mut self) {
        match self.0.as_slice() {
            [_, b'i', b'e', b'd'] => return self.replace(1, b""),
            [.., b'i', b'e', b'd'] => return self.replace(2, b""),
            [stem @ .., b'e', b'e', b'd'] if measure(stem) > 0 => return self.replace(1, b""),
            [.., b'e', b'e', b'd'] => return,
            [stem @ .., b'e', b'd'] | [stem @ .., b'i', b'n', b'g'] if has_vowel(stem) => {
                self.0.truncate(stem.len());
            }
            _ => return,
        }
        match self.0.as_slice() {
            [.., b'a', b't'] | [.., b'b', b'l'] | [.., b'i', b'z'] => self.0.push(b'e'),
            [.., b'l', b'l'] | [.., b's', b's'] | [.., b'z', b'z'] => {}
            stem @ [.., a, b] if a == b && ends_in_consonant(stem) => self.replace(1, b""),
            stem if measure(stem) == 1 && ends_short(stem) => self.0.push(b'e'),
            _ => {}
        }
    }

    /// Step 1c.
    fn turn_y_to_i(&mut self) {
        if matches!(self.0.as_slice(), [stem @ .., b'y'] if stem.len() > 1 && ends_in_consonant(stem))
        {
            self.replace(1, b"i");
        }
    }

    /// Step 2.
    fn shorten_double_suffix(&mut self) {
        self.apply(&[(b"alli", b"al")], 1);
        match self.0.as_slice() {
            [stem @ .., b'o', b'g', b'i'] if stem.ends_with(b"l") && measure(stem) > 0 => {
                self.replace(1, b"");
            }
            _ => self.apply(DOUBLE_SUFFIXES, 1),
        }
    }

    /// Step 4.
    fn drop_ending(&mut self) {
        match self.0.as_slice() {
            [.., b's' | b't', b'i', b'o', b'n'] => self.apply(&[(b"ion", b"")], 2),
            _ => self.apply(ENDINGS, 2),
        }
    }

    /// Step 5.
    fn tidy(&mut self) {
        if let [stem @ .., b'e'] = self.0.as_slice()
            && measure(stem) > usize::from(ends_short(stem))
        {
            self.replace(1, b"");
        }
        if matches!(self.0.as_slice(), word @ [.., b'l', b'l'] if measure(word) > 1) {
            self.replace(1, b"");
        }
    }

    /// Applies the first rule whose suffix the word has, if what precedes it has `least_measure`.
    fn apply(&mut self, rules: &[Rule], least_measure: usize) {
        if let Some((suffix, replacement)) = rules.iter().find(|rule| self.0.ends_with(rule.0))
            && measure(&self.0[..self.0.len() - suffix.len()]) >= least_measure
        {
            self.replace(suffix.len(), replacement);
        }
    }

    fn replace(&mut self, last_letters: usize, replacement: &[u8]) {
        self.0.truncate(self.0.len() - last_letters);
        self.0.extend_from_slice(replacement);
    }
}

/// Whether each letter is a consonant. `y` is one, unless it follows a consonant.
fn consonants(word: &[u8]) -> impl Iterator<Item = bool> {
    let mut is_consonant = false;
    word.iter().map(move |letter| {
        is_consonant = match letter {
            b'a' | b'e' | b'i' | b'o' | b'u' => false,
            b'y' => !is_consonant,
            _ => true,
        };
        is_consonant
    })
}

/// How many times a consonant follows a vowel.
fn measure(stem: &[u8]) -> usize {
    let (mut count, mut after_vowel) = (0, false);
    for is_consonant in consonants(stem) {
        count += usize::from(is_consonant && after_vowel);
        after_vowel = !is_consonant;
    }
    count
}

fn has_vowel(stem: &[u8]) -> bool {
    !consonants(stem).all(|is_consonant| is_consonant)
}

fn ends_in_consonant(stem: &[u8]) -> bool {
    consonants(stem).last() == Some(true)
}

/// Whether `stem` ends like `hop`, or is like `us`.
fn ends_short(stem: &[u8]) -> bool {
    let last_three = consonants(stem).fold([false; 3], |[_, a, b], c| [a, b, c]);
    match (stem, last_three) {
        ([_, _], [_, false, true]) => true,
        ([.., b'w' | b'x' | b'y'], _) => false,
        (_, ending) => matches!(ending, [true, false, true]),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn stems_are_those_of_nltk() {
        let pairs = "caresses>caress ponies>poni ties>tie caress>caress cats>cat feed>feed \
            agreed>agre plastered>plaster bled>bled motoring>motor sing>sing \
            conflated>conflat troubled>troubl sized>size hopping>hop falling>fall \
            hissing>hiss fizzed>fizz failing>fail filing>file happy>happi enjoy>enjoy \
            spied>spi died>die dying>die skies>sky news>news innings>inning \
            relational>relat conditionally>condit digitizer>digit radically>radic \
            hopefully>hope geology>geolog vietnamization>vietnam decisiveness>decis \
            sensibility>sensibl triplicate>triplic formative>form electrical>electr \
            goodness>good revival>reviv allowance>allow replacement>replac \
            adoption>adopt opinion>opinion communism>commun probate>probat rate>rate \
            cease>ceas controlling>control roll>roll using>use syzygy>syzygi 1990s>1990";
        for (word, stem) in pairs.split(' ').map(|pair| pair.split_once('>').unwrap()) {
            assert_eq!(super::stem(word), stem, "{word}");
        }
    }
}
