"""Random scripts in the language that JEXL and the rules share."""

import random
import re

COLUMNS = ["row", "i", "j", "x", "s", "t", "b", "n"]
RECORDS = [
    dict(zip(COLUMNS, (row, *values), strict=True))
    for row, values in enumerate(
        [
            (7, 2, 1.5, "Hello, World", "o", True, "12"),
            (-7, 3, -0.25, "  padded\t", " ", False, "-3"),
            (0, 0, 0.0, "", "", False, ""),
            (1000003, -41, 12345678.9, "Straße é a,b,,", "a", True, "2.5"),
            (3, 1, 0.0001, "false", "ab", True, "1e2"),
            (2, 5, 100.0, None, "42", None, None),
        ],
        start=1,
    )
]

# <I> is an integer, <F> a float, <D> a decimal, <S> a string, <B> a boolean, <N> a number as text, <L> a list
# of strings, <K> a small count, <P> a pattern and <A> any of the first five. Leaves come first, then a blank
# line. A backslash at the end of a line continues a form.
GRAMMAR = {
    "I": """record.i · record.j · 0 · 1 · 2 · 17 · 010 · 0x1F · 5L · 1000000 · record['j']

        <I> + <I> · <I> - <I> · <I> * <I> · <I> / <I> · <I> % <I> · <I> div <K> · <I> mod <K> · -(<I>)
        ~(<I>) · (<I> & <I>)
        (<I> | <I>) · (<I> ^ <I>) · (<I> << <K>) · (<I> >> <K>) · (<B> ? <I> : <I>) · (<I> ?: <I>)
        (<I> ?? <I>) · (<I> || <I>)
        (<I> && <I>) · <S>.length() · size(<S>) · size(<L>) · <S>.indexOf(<S>) · <S>.lastIndexOf(<S>)
        su.countMatches(<S>, <S>)
        [<I>, <I>, <I>][<K> % 3] · {'a': <I>, 'b': <I>}.b · nu.toLong(record.t, -1L) · (<I> + (<B>))""",
    "F": """record.x · 1.5 · 0.1 · 2.0 · 1.0e10 · 0.00025

        <F> + <F> · <F> - <I> · <F> * <F> · <I> * <F> · <F> / <F> · <I> / <F> · <F> % <F> · -(<F>)
        (<B> ? <F> : <F>)
        (<F> ?: <F>) · (<N> * <F>) · (<F> - <N>) · nu.toDouble(<N>, 0.5)""",
    "D": """1.50B · 0.1B · 12B · 99.995B

        (<D> + <D>) · (<D> - <I>) · (<D> * <D>) · (<D> / 8) · (<B> ? <D> : <D>)""",
    "S": r"""record.s · record.t · record.n · 'a' · '' · "b c" · 'it\'s' · '\u00e9\t' · 'Hello' · '10' · ','

        (<S> + <S>) · (<S> + (<A>)) · (<I> + <S>) · <S>.trim() · <S>.toUpperCase() · <S>.toLowerCase()
        <S>.substring(<K>)
        <S>.substring(<K>, <K>) · <S>.replace(<S>, <S>) · <S>.replaceAll(<P>, '[$0]')
        <S>.replaceFirst(<P>, '_') · <S>.concat(<S>)
        (<B> ? <S> : <S>) · (<S> ?: <S>) · (<S> ?? <S>) · (<S> || <S>) · `<${record.i}|${record.t}>`
        su.trim(<S>) · su.upperCase(<S>)
        su:capitalize(<S>) · su.left(<S>, <K>) · su.right(<S>, <K>) · su.mid(<S>, <K>, <K>)
        su.substring(<S>, -<K>)
        su.substring(<S>, <K>, -<K>) · su.substringBefore(<S>, ',') · su.substringAfter(<S>, 'l')
        su.substringAfterLast(<S>, ' ')
        su.leftPad(<S>, 9, 'ab') · su.rightPad(<S>, <K>) · su.reverse(<S>) · su.repeat(<S>, <K>)
        su.defaultIfBlank(<S>, <S>)
        su.defaultString(<S>) · su.trimToNull(<S>) · su.normalizeSpace(<S>) · su.removeStart(<S>, 'He')
        su.deleteWhitespace(<S>)
        su.replace(<S>, 'l', 'L') · su.join(<L>, '|') · {'k': <S>}['k']""",
    "B": """record.b · true · false

        (<I> < <I>) · (<I> >= <F>) · (<F> gt <F>) · (<I> == <I>) · (<F> != <I>) · (<S> == <S>)
        (<S> < <S>) · (<S> le <S>) · (<N> == <I>)
        (<N> < <F>) · (<D> > <I>) · (<D> == <D>) · (<A> == (<B>)) · (<S> == null) · (<S> === <S>) · !(<A>)
        not <B> · (<B> && <B>)
        (<B> || <B> && <B>) · (<B> and <B> or <B>) · empty(<A>) · empty(<L>) · (<S> =~ <P>)
        (<S> !~ ['a', '', 'o']) · (<K> =~ (1..2))
        (<S> =~ {'a': 1, 'o': 2}) · (<S> =~ ~/[a-z]+/) · (<S> =^ <S>) · (<S> =$ <S>) · (<S> !^ 'H')
        <S>.contains(<S>) · <S>.isEmpty()
        <S>.startsWith(<S>) · <S>.equalsIgnoreCase(<S>) · <S>.matches(<P>) · (<S>.compareTo(<S>) < 0)
        su.isBlank(<S>) · su.isNotEmpty(<S>)""",
    "N": "record.n · '7' · '7.0' · '-12' · record.t",
    "K": "0 · 1 · 2 · 3 · 5",
    "P": r"'[a-z]+' · '\d+' · '\s' · 'l+|,' · '.*o.*' · '^.' · '(a|b),?' · '[A-Z]\w*'",
    "L": """['a', 'b'] · ['x']

        <S>.split(',') · <S>.split(<P>) · su.split(<S>) · [<S>, 'z']""",
    "A": "<I> · <F> · <D> · <S> · <B>",
}
SCRIPTS = """let r = <A>; · let r = <A>; · let r = <A>; · let r = <S>; · let r = <I> + <I> * <I> - <I> % 7;
    let r = <I> + <I> + <S> + <I> + <F>; · let r = <I> < <I> == <B>; · let r = <I> & 6 | <I> ^ 3;
    let r = <S> ?? <S> + 'x';
    let r = 'none'; if (<A>) { r = <S>; } else if (<B>) r = <S>; else { r += <I>; }
    let r = 0; for (var k : 1..<K>) { if (k == <K>) continue; r += k * (<I>); }
    let r = ''; for (let k = 0; k < 4; k++) { r = r + k + <S>; if (<B>) break; }
    let r = ''; for (const part : <L>) r += '<' + part + '>';
    let r = <I>; let turns = 0; while (r > 1 && turns < 30) \
        { r = r % 2 == 0 ? r / 2 : 3 * r + 1; turns += 1; }
    let r = <F>; var k = <K>; do { r *= 1.5; k -= 1; } while (k > 0);
    const twice = (a, b) -> a + a + b; let r = twice(<S>, <I>) + twice(<I>, 1);
    const sign = function(a) { if (a < 0) return 'minus'; return a == 0 ? 'zero' : 'plus'; }; \
        let r = sign(<I>) + sign(<F> + 0.0);
    record.i = <I>; record.s = <S>; /* later reads see these */ let r = record.s + record.i + <S>;"""


def forms(text: str) -> list[str]:
    return [form.strip() for form in re.split(r" · |\n", text) if form.strip()]


def expand(form: str, depth: int, dice: random.Random) -> str:
    def choose(hole: re.Match[str]) -> str:
        leaves, _, branches = GRAMMAR[hole[1]].partition("\n\n")
        is_leaf = not branches or depth <= 0 or dice.random() < 0.2
        return expand(dice.choice(forms(leaves if is_leaf else branches)), depth - (hole[1] != "A"), dice)

    return re.sub(r"<([A-Z])>", choose, form)


def random_script(dice: random.Random) -> str:
    """It leaves its outcome, as text, in record.out."""
    return (
        expand(dice.choice(forms(SCRIPTS)), dice.randint(1, 3), dice)
        + " record.out = r == null ? 'NULL' : '' + r;"
    )
