use super::last_number;

#[track_caller]
fn check(rows: &[(&str, &str)]) {
    let read = |text| last_number(text, false).unwrap_or_default();
    let wrong: Vec<_> = rows.iter().filter(|(text, number)| read(text) != *number).collect();
    assert!(wrong.is_empty(), "{:#?}", wrong.iter().map(|it| (it, read(it.0))).collect::<Vec<_>>());
}

#[test]
fn groups_of_digits_are_one_number() {
    check(&[
        (r"\boxed{\$7{,}400}", "7400"),
        (r"7,\!400", "7400"),
        (r"7\,400", "7400"),
        ("7\u{202f}400\u{a0}€", "7400"),
        ("CHF 1’234’567.50", "1234567.5"),
        ("₹1,00,000", "100000"),
        ("1 200 000 people", "1200000"),
        (r"3.141\,592", "3.141592"),
        ("答案是１８。", "18"),
    ]);
}

#[test]
fn a_sign_is_found_behind_markup() {
    check(&[
        (r"-\$8", "-8"),
        (r"\boxed{- 8}", "-8"),
        (r"x\approx-8", "-8"),
        (r"-\text{\$}8", "-8"),
        ("-**8**", "-8"),
        ("‑₹8", "-8"),
        ("-US$.50", "-0.5"),
    ]);
}

#[test]
fn a_fraction_or_a_power_is_one_number() {
    check(&[
        (r"\frac{3}{4}", "3/4"),
        (r"\tfrac34", "3/4"),
        (r"\dfrac{3}{-4}", "-3/4"),
        (r"-\frac{-3}{4}", "3/4"),
        (r"\frac{1{,}000}{3}", "1000/3"),
        (r"-2\frac{1}{2}", "-5/2"),
        ("2½ cups", "5/2"),
        ("2 1/2", "5/2"),
        (r"1.5 \times 10^{3}", "1500"),
        ("2.5×10⁻³ m", "0.0025"),
        ("10^6", "1000000"),
        ("2^{10}", "2^10"),
    ]);
}

#[test]
fn the_digits_of_a_unit_an_index_or_a_link_are_no_number() {
    check(&[
        ("36 m^2", "36"),
        (r"36\,\text{cm}^{3}", "36"),
        (r"9.8 \mathrm{m\,s^{-2}}", "9.8"),
        ("36 m2", "36"),
        ("5 tons of CO2", "5"),
        ("7 is x_1", "7"),
        ("18[^1], see [this](https://example.com/2024)", "18"),
        ("18\nm^2", "18"),
    ]);
}

#[test]
fn what_only_looks_like_one_number_stays_two() {
    check(&[
        ("100 200 300", "300"),
        (r"100,\,200", "200"),
        (r"2020\,400", "400"),
        ("5'10", "10"),
        ("- 8", "8"),
        ("12 - 8", "8"),
        ("**5**-**8**", "8"),
        ("$5-$8", "8"),
        ("2024-01-15", "15"),
        (r"5-\frac{1}{2}", "1/2"),
        ("at 5 3/4/2020", "3/4/2020"),
        ("in 2020 1/2 left", "1/2"),
        ("_42_", "42"),
    ]);
}

#[test]
fn a_long_output_is_read_like_a_short_one() {
    let (sums, prose, digits) = ("é-1 ".repeat(5_000), "é and ".repeat(5_000), "7".repeat(9_000));
    check(&[
        (&format!(r"{sums}so \frac{{3}}{{4}} {prose}"), "3/4"),
        (&format!("12 {prose}\nm^2"), "12"),
        (&digits, &digits),
    ]);
    assert_eq!(last_number(&format!("1 {prose}twenty-one"), true).as_deref(), Some("21"));
}

#[test]
fn a_scale_is_read_across_markup() {
    for text in [r"\$2.5\text{ million}", "**2.5** million", r"2{,}500\,\text{thousand}"] {
        assert_eq!(last_number(text, true).as_deref(), Some("2500000"), "{text}");
    }
}

#[test]
fn a_number_is_read_back_however_a_model_writes_it() {
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..4000 {
        let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
        let separator = pick(&["", ",", "{,}", r",\!", r"\,", "\u{202f}", "\u{a0}", "'", "_"]);
        let sign = pick(&["", "", "-", "−", "‑", "–"]);
        let currency = pick(&["", "", "$", r"\$", "€", "£", "₹", r"\text{\$}"]);
        let form = pick(&["N", "N", "N.D", "N.D00", "N/B", r"\frac{N}{B}", r"\dfrac{N}{B}"]);
        let inner = pick(&["#", "#", "**#**", r"\mathbf{#}"]);
        let unit = pick(&[
            "",
            "",
            "%",
            r"\%",
            " m^2",
            "km",
            " m²",
            r"\,\text{cm}^{3}",
            r"^\circ",
            " s^{-1}",
        ]);
        let outer = pick(&["#", "**#**", "_#_", "`#`", "$#$", r"\(#\)", r"\[ \boxed{#} \]", "(#)"]);
        let lead =
            pick(&["", "#### ", "So 3 × 4 = 12, and x = ", "1. Add 5.\n2. We get ", "答案是"]);
        let tail = pick(&["", ".", " in all.", "\n\nAnything else?", "。"]);

        let most = 10_u64.pow(random.u32(1..13));
        let (whole, decimals, below) = (random.u64(1..most), random.u8(1..10), random.u8(2..99));
        let digits = whole.to_string();
        let groups: Vec<_> =
            digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let size = form.replace('N', &groups.join(separator));
        let size = size.replace('D', &decimals.to_string()).replace('B', &below.to_string());
        let number = format!("{sign}{}{unit}", inner.replace('#', &format!("{currency}{size}")));
        let text = format!("{lead}{}{tail}", outer.replace('#', &number));

        let minus = if sign.is_empty() { "" } else { "-" };
        let value = match form {
            "N" => format!("{minus}{whole}"),
            "N.D" | "N.D00" => format!("{minus}{whole}.{decimals}"),
            _ => format!("{minus}{whole}/{below}"),
        };
        assert_eq!(last_number(&text, false), Some(value), "{text}");
    }
}
