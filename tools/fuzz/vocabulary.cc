#include "reclaim/tools/fuzz/vocabulary.h"

#include <algorithm>

#include "absl/strings/ascii.h"
namespace reclaim::fuzz {
namespace {

constexpr KindInfo kKinds[] = {
    {kInt, "i64", 8, "$0",
     "#20|"
     "total(map(fn(it: i64) -> i64 { @i }, $v))|"
     "dot($v, $v)|spread($v)|"
     "{ let t = $v\n let u = $v\n total(t) + dot(t, u) - total(t) * dot(u, t) }|"
     "total(column_sums($g, $a))|"
     "dot($a, $a)|"
     "reduce(mix, $i, $v)|"
     "abs($i)|"
     "extremes($v, $g, #2)|weigh_dots($D)|ways(#4, $s)|weigh(graft(#4, $t, $l))|total(riffle($v, "
     "$s))|"
     "stride_sum($v, #3, $i & 3, #4)|"
     "sum_of_products($g, $g, #3)|"
     "{ let t = $a\n total(map(negate, t)) - dot(t, scan(mix, 1, t)) }|"
     "($i + $i)|($i - $i)|($i * $i)|($i / (1 + ($i & 7)))|($i % 7)|($i << #70)|($i >> "
     "$i)|min($i, $i)|($w as i64)|($u as i64)|($d as i64)|"
     "len($s)|sum($l)|weigh($t)|$p[#4]|$p[$i & 3]|(*$q)|($x as i64)|$F($i)|twice($F, "
     "$i)|$r.number|or_else($o, $i)|$Z.force()|"
     "$a[$i & 3]|total($v)|len($v)|$g[#4, $i & "
     "3]|4611686018427387904|peek(one_cell($i))|*$h.cell|fold($l, $i, fn(acc: i64, it: i64) -> i64 "
     "{ acc + @i })|scratch($i)|score($j)|unwrap($z)|cube(#5)|cube(cube(#3))|"
     "{ let by = $i\n let less = $i\n fold($l, 1, fn(acc: i64, it: i64) -> i64 { acc * by + it - "
     "less }) }|h_use($k)|h_peek($k)|h_count($f)|h_number($K)|h_first($R)|h_lent($k, "
     "$i)|h_cell($P)"
     "|e_unless($i)|e_pure(#3)|k_walk($N, #6)|$M.balance|audit($M)|(exchange($Q, $x) as "
     "i64)|classify($s, $t)|{ let (n, good) = parse_int($s)\n if good { n } else { 7 } }"},
    {kSmall, "i32", 1, "$0", "(#99 as i32)|($i as i32)|($w * $w)|($w - $w)|($w / -1)|($w >> #40)"},
    {kByte, "u8", 1, "$0", "(#200 as u8)|($i as u8)|($u * $u)|($u ^ $u)|byte_at($s ++ \"z\", 0)"},
    {kBool, "bool", 2, "$0",
     "(#2 == 0)|($i < $i)|($i % 2 == 0)|($b && $b)|(!$b)|($s == $s)|($s < $s)|($c == $c)|($d <= "
     "$d)|is_empty($l)|($M == $M)|($Q != $Q)|($q == $q)|($p + 1 == $q)|(k_next($N) == $N)"},
    {kFloat, "f64", 1, "$0",
     "#9.25|abs($d)|floor($d)|exp($d)|log($d)|sin($d)|cos($d)|pow($d, $d)|($i as f64)|($d * "
     "$d)|($d / $d)|($d + $d)|(($d as any) as f64)|sqrt($d)|{ let (x, _) = "
     "parse_float($s)\n x }"},
    {kText, "str", 3, "$0",
     "\"é#9\"|to_string($i)|clip($s ++ $s)|to_string($d)|$r.label|(($s as any) as str)|h_echo($s)"
     "|{ var t = $s\n let old = t\n for it in 0..#4 { t = t ++ to_string(it) ++ old }\n clip(t) }"
     "|{ var t = $s\n for _ in 0..#40 { t = t ++ \"0123456789\" }\n substring(t, len(t) - len(t) % "
     "7, len(t)) }|clip(format_fixed($d, #3))|from_bytes(map(fn(it: i64) -> u8 { 97 + (it & 15) as "
     "u8 }, $v)[#1..])"},
    {kColor, "Color", 1, "$0 == Red", "Red|Green|Blue|(($c as any) as Color)"},
    {kList, "List", 8, "digest($0)",
     "upto(#5)|Nil|maybe($i, $l)|Cons(#9, Cons(#9, Nil))|Cons($i, $l)|Cons($i, "
     "$l)|$G($l)|$r.list|$m[#2]|($y as "
     "List)|onto($l, $l)|map_list($l, $F)|"
     "map_list($l, fn(it: i64) -> i64 { @i })|shared|rest($l)"
     "|odds($l, $i)"
     "|restack($l, $l)|e_each($l)|$M.log|drain($M)|relist(if $b { Plain($l) } else { Marked($i, "
     "$l) }, $l)"},
    {kTree, "Tree", 4, "weigh($0)",
     "Node(Leaf, #9, Leaf)|Leaf|Node($t, $i, $t)|Tip($s)|Wide($l, $t, $c)|insert($t, "
     "$i)|mirror($t)"},
    {kOption, "Option", 3, "or_else($0, -1)",
     "Some(#9)|None|Some($i)|head($l)|halve($i)|e_option($i)"},
    {kPair, "Pair", 3, "$0.number", "Pair(#9, Nil, \"p\")|Pair($i, $l, $s)|step($r)|e_pair($i)"},
    {kBuffer, "ptr<i64>", 5, "$0[3]",
     "buffer(#9)|buffer($i)|{ let b = alloc<i64>(4)\n for k in 0..4 { b[k] = $i }\n b "
     "}|bump($p)|renew($p)|e_buffer($i)"},
    {kCell, "ptr<i64>", 2, "*$0",
     "buffer(#9)|($p + #4)|last($p)|{ var v = $i\n &v }|$h.cell|(($q as any) as ptr<i64>)"},
    {kLists, "ptr<List>", 1, "digest($0[1])", "lists(Nil, Nil)|lists($l, $l)"},
    {kHolder, "Holder", 1, "*$0.cell", "Holder(one_cell(#9))|Holder($q)"},
    {kRow, "array<i64>", 9, "total($0)",
     "iota(4)|"
     "reverse($a)|"
     "scan(mix, $i, $a)|"
     "map(mix, $a, $a)|"
     "map(total, $g)|"
     "scatter($a, [#4, $i & 3], $a[2..])|"
     "reshape($g, 16)[#4.. ..4]|"
     "{ let t = $a\n tabulate(4, fn(it: i64) -> i64 { t[max(it - 1, 0)] - t[(it + #3) & 3] }) }|"
     "{ var r = fill(4, 0)\n let t = $a\n for it in 0..4 { r[it] = t[3 - it] + #9 }\n r }|"
     "{ var r = $a\n let t = map(negate, r)\n for it in 0..4 { r[it] = t[3 - it] }\n r }|"
     "map(fn(d: Dot) -> i64 { d.at.x }, $D)|"
     "fill(4, $i)|tabulate(4, fn(it: i64) -> i64 { @i })|map(fn(it: i64) -> i64 { @i }, "
     "$a)|copy($a)|$g[#4]|$g[$i & 3]|[$i, 1, 2, $i]|"
     "$a[..2] ++ $a[2..]|iota(1) ++ fill(3, $i)|scaled($a, $i)|scaled($a, $i)|$e.row|(($a as any) "
     "as array<i64>)|$g[.., #4]|"
     "{ var r = $a\n r[$i & 3] = $i\n r }|{ var r = $a\n r[1..3] = r[#3..][..2]\n r }|{ var r = "
     "$a\n r[..2] = map(negate, r[2..])\n r }|"
     "{ var r = $a\n for k in 0..#4 { let old = r\n r = tabulate(4, fn(j: i64) -> i64 { old[3 - j] "
     "+ k }) }\n r }|"
     "map(negate, map(negate, map(negate, $a)))"
     "|{ let old = $a\n var r = old\n let at = $i & 3\n r[at] = old[#4]\n r[#4] = old[(at + #3) % "
     "4]\n r }"
     "|pop(push($a, $i))|e_row($a, $i)|$M.row|$W.inner.row"
     "|{ var r = $a\n for it in 0..#4 { r = match try_poke(r, it + $i) { Poked(next) => next, "
     "Refused => r } }\n r }"
     "|{ let old = $a\n let r = poke(old, 1)\n let n = if $b { width(old) } else { 0 }\n poke(r, "
     "n) }"},
    {kVector, "array<i64>", 4, "total($0)",
     "iota(#4)|"
     "filter(fn(it: i64) -> bool { it > #3 }, $v)|"
     "scan(mix, 0, $v)|"
     "$v[.. ..1 + #3]|"
     "reverse($v)|"
     "$a|iota($i & 3)|short($v ++ $v)|short($a ++ fill($i & 1, 7) ++ $v)|scaled($v, "
     "2)|$a[#3..]|map(negate, $v)"
     "|short(push($v, $i))"
     "|pop($a)"
     "|{ var r = $v\n for it in 0..#9 { r = push(r, it) }\n pop(push(r, 1))[len(r) / 2..] }"
     "|{ var r = $v\n let old = r\n for it in 0..#4 { r = r ++ [it, $i] ++ r[len(r) / "
     "2..][..len(r) & 1] }\n short(r[len(old) / 2..] ++ old) }"},
    {kGrid, "array<i64, 2>", 8, "total($0[1]) + total($0[2]) * 3 + $0[0, 1] - $0[3, 2]",
     "fill(4, iota(4))|"
     "map(negate, $g)|"
     "transpose(map(negate, transpose($g)))|"
     "map(mix, $g, transpose($g))|"
     "reverse($g)|"
     "reshape(reshape($g, 2, 8), 4, 4)|"
     "map(fn(row: array<i64>) -> array<i64> { map(negate, row) }, $g)|"
     "fill(4, $a)|tabulate(4, 4, fn(it: i64, j: i64) -> i64 { j + @i "
     "})|tabulate(4, 4, fn(it: i64) -> array<i64> { @a })|copy(transpose($g))|"
     "transpose($g)|$g[..1] ++ $g[1..]|with_row($g, $i & 3, $a)|{ var m = $g\n m[$i & 3] = $a\n m "
     "}|{ var m = $g\n m[#4, #4] = $i\n m }|"
     "{ var m = $g\n let i = $i & 1\n let old = m\n m[i] = tabulate(4, fn(k: i64) -> i64 { old[i, "
     "(k + #2) % 4] + old[i + #3, k] })\n m }|"
     "{ var m = $g\n for i in 1..4 { m[i] = scaled(m[i - #2], i) }\n m }|{ var m = $g\n m[#4] = "
     "map(negate, m[#4])\n m }|"
     "{ var m = fill(4, 4, 0)\n m[#4] = if $b { iota(4) } else { fill(4, m[#4, 0] + 1) }\n m }"
     "|push($g, $a)[1..]"
     "|{ let old = $g\n var m = old\n let i = $i & 3\n m[i] = old[#4]\n m[#4] = old[i]\n m }"
     "|{ var m = $g\n let row = m[#4]\n m[#4, #4] = $i\n m[#4] = row\n m }"
     "|{ var m = $g\n for _ in 0..#3 { m = pop(m) ++ [$a] }\n m }"},
    {kDots, "array<Dot>", 2, "weigh_dots($0)",
     "map(dot_at, iota(4))|map(dot_at, $a)|fill(4, dot_at($i))|reverse($D)|($D[2..] ++ "
     "$D[..2])|pop(push($D, dot_at($i)))|"
     "{ var r = $D\n r[$i & 3].at.x = $i\n r[#4] = r[#4]\n r }|transpose(fill(4, $D))[.., #4]|(($D "
     "as any) as array<Dot>)"},
    {kTexts, "array<str>", 1, "$0[0] ++ $0[1]",
     "fill(2, \"t\")|[$s, $s]|{ var t = $n\n t[#2] = $s\n t }|$n[1..] ++ $n[..1]"
     "|push($n, $s)[1..]"
     "|{ var t = $n\n for _ in 0..#5 { t = push(t, $s) }\n while len(t) > 2 { t = pop(t) }\n t }"},
    {kSheet, "Sheet", 1, "total($0.row)", "Sheet(iota(4), Nil)|Sheet($a, $l)"},
    {kAnyInt, "any", 1, "$0 as i64", "(#9 as any)|($i as any)|$A($x)|$B($x, $x)"},
    {kAnyList, "any", 1, "digest($0 as List)", "(Nil as any)|($l as any)"},
    {kOutcome, "Outcome", 5, "score($0)",
     "Done(Both(Some(#9), #9))|Stuck|Failed($s)|Done(Both($o, $x))|attempt($i, "
     "$j)|advance($j)|advance(attempt($i, $j))"},
    {kAnyCell, "any", 4, "unwrap($0)",
     "wrap(#3, #9, 0)|wrap($i & 3, $x, $z)|rewrap($z)|rewrap(wrap($i & 3, $x, $z))"},
    {kHandle, "Handle", 12, "h_use($0)",
     "h_open(#999)|h_open($i)|h_make(#999)|h_or($f, "
     "$k)|$K.first|$K.second|$R[#2]|(*$P)|h_replace(Drawer($k, $k), $k)|Sleeve($k).handle|($X as "
     "Handle)"},
    {kHandles, "Handles", 6, "h_count($0)",
     "h_several(#4)|NoHandles|More($k, $f)|Fork($f, $k, $f)|h_rest($f)|h_renew($f)|h_flip($f, $f)"},
    {kGuard, "Guard", 6, "h_number($0)",
     "Guard(h_open(#999), #9, h_open(#999))|Guard($k, $i, $k)|h_swap($K)|h_guard($i)"},
    {kHandleRow, "array<Handle>", 6, "h_first($0)",
     "[h_open(#999), h_open(#999)]|[$k, $k, $k]|fill(2, $k)|($R[1..] ++ $R[..1])|$R[..2]|copy($R)|"
     "tabulate(2, fn(it: i64) -> Handle { @k })|{ var r = $R\n r[#2] = $k\n r }|{ var r = $R\n "
     "r[..1] = r[1..2]\n r }"
     "|push($R, $k)"
     "|pop(push($R, $k))"},
    {kHandleCell, "ptr<Handle>", 4, "h_cell($0)",
     "h_hold(h_open(#999))|h_hold($k)|{ var v = $k\n &v }"},
    {kAnyHandle, "any", 1, "h_use($0 as Handle)", "(h_open(#999) as any)|($k as any)"},
    {kIntFn, "fn(i64) -> i64", 4, "$0(3)",
     "negate|fn(it: i64) -> i64 { @i }|fn(it: i64) -> i64 { @i }|compose($F, "
     "$F)|e_unless|k_letrec($i)"},
    {kAccount, "Account", 4, "audit($0)",
     "Account(#9, Nil, iota(4), \"o\")|Account($i, $l, $a, $s)|deposit($M, $i)|(($M as any) as "
     "Account)|{ let m = $M\n m.log = $l\n m }|{ let m = $M\n m.row = poke(m.row, $i)\n m }|{ var "
     "all = [$M, $M]\n all[#2].row[#4] = $i\n all[#2] }"},
    {kKnot, "Knot", 12, "k_walk($0, 5)",
     "Tie(#9, Loose, Nil)|Loose|Tie($i, $N, $l)|Bow($N, $i, $N)|k_hub($N, $F)|k_link($N, $N, #5)|{ "
     "let k = $N\n k_link(k, k, #5) }|{ let k = k_hub($N, negate)\n k_link(k, k_chain(#3, k), #5) "
     "}|k_next($N)|k_bump($N)|k_chain(#4, $N)"},
    {kGeneric, "Generic", 2, "$0.content as i64",
     "Generic(#9)|Generic($x)|{ let g = $Q\n g.content = $i\n g }"},
    {kWrapped, "Wrapped", 2, "total($0.inner.row)",
     "Wrapped(Inner(iota(4)))|Wrapped(Inner($a))|{ var w = $W\n w.inner.row[#4] = $i\n w }"},
    {kListFn, "fn(List) -> List", 1, "digest($0(upto(2)))",
     "rest|fn(xs: List) -> List { onto(xs, !l) }"},
    {kLazy, "Lazy", 1, "$0.force()", "Lazy(fn() -> i64 { #9 })|Lazy(fn() -> i64 { !i })"},
    {kAnyFn1, "any", 1, "$0(1) as i64",
     "partial(any_add, #9)|$B($x)|partial(any_add, $x)|partial(fn_any)"},
    {kAnyFn2, "any", 1, "$0(1, 2) as i64", "partial(any_add)|partial(curried)|partial(e_curried)"},
};

}  // namespace

absl::Span<const KindInfo> Kinds() { return kKinds; }

const KindInfo& InfoOf(Kind kind) { return *std::ranges::find(kKinds, kind, &KindInfo::kind); }

std::string_view StatementForms() {
  return "println(handle(event($i, $s, $l)), days($i))|println(handle(again(if $i > 2 { event($i, "
         "$s, $l) } else { Key($i) })))|"
         "{ let old = Columns($a, $i, $a)\n var all = [old, post(old, 1)]\n let at = $i & 1\n "
         "all[at].left[#4] = $i\n all[at].right = poke(all[#2].right, $i)\n "
         "println(total(all[0].left), total(all[1].right), if $i > 1 { total(old.left) } else { 0 "
         "}) }|"
         "{ var rows: array<array<i64>> = [$a, $a]\n let at = $i & 1\n var row = rows[at]\n for it "
         "in 0..#3 { row[it] = $i }\n if $i > 3 { print(total(rows[$i & 1])) }\n rows[at] = row\n "
         "println(total(rows[0]), total(rows[1])) }|"
         "{ let cell = alloc<array<i64>>(2)\n cell[0] = $a\n cell[1] = $a\n let other = cell + ($i "
         "& 1)\n let next = poke(*cell, 1)\n match #4 { 0 => print(total(*other)), 1 => { *other = "
         "$a }, 2 => print($i), _ => {} }\n *cell = next\n (*other)[#4] = $i\n "
         "println(total(cell[0]), total(cell[1])) }|"
         "{ let old = Columns($a, $i, $a)\n let next = post(post(old, $i), #4)\n "
         "println(total(next.left), total(next.right), if $i % 2 == 0 { total(old.left) } else { 0 "
         "}) }|"
         "{ let by = $i\n for outer in 0..#3 { let add = fn(it: i64) -> i64 { it + by }\n for _ in "
         "0..#3 { print(fold($l, outer, fn(acc: i64, it: i64) -> i64 { add(acc) - it })) } } }|"
         "{ let b = $p\n b[#4] = $i }|{ let c = $q\n *c = $i }|{ let m = $m\n m[#2] = $l "
         "}|println($i, \" \", $s)|h_give($k)|{ let _ = h_peek($k) }|{ let c = $P\n *c = "
         "h_open($i) }|h_check($i)"
         "|{ let old = Columns($a, $i, $a)\n let next = with_left(old, poke(old.left, $i))\n "
         "println(total(next.left), total(next.right), if $i > 2 { total(old.left) } else { 0 }) }"
         "|println(len(pop($v)))|e_check($i, $s)|e_check($i, $l)|e_check($i, h_open($i))|if "
         "e_unless($i) > 3 { raise(Oops($i, $l)) }|{ let m = $M\n m.balance = $i }|{ let _ = "
         "k_link($N, $N, #5) }"
         "|{ let old = $a\n var r = old\n r[#4] = $i\n print(1)\n println(old[$i % 5], r[0]) }"
         "|println(down_columns($g, $i))"
         "|{ let g = $g\n var t = 0\n var m = g\n for j in 0..dim(g, 1) { for it in 0..len(g) { "
         "match #4 { 0 => m[it, j] = g[it, j] - j, 1 => t = t + g[it, j] * it, 2 => t = t * 3 + "
         "g[it, j], _ => if g[it, j] > 1 { t = t + 1 } } } }\n println(t, m) }"
         "|println(digest_squares($a), digest_squares(iota(#4)))|println(poke_and_measure($a, "
         "$i))|{ let old = $a\n let at = $i\n let next = poke(old, "
         "at)\n let size = if at > 1 { width(old) } else { 0 }\n println(size + total(next)) }";
}

bool Feature::IsUsedBy(std::string_view form) const {
  for (size_t at = form.find(prefix); at != std::string_view::npos;
       at = form.find(prefix, at + 1)) {
    if (at == 0 || !absl::ascii_isalpha(form[at - 1])) return true;
  }
  return false;
}

Feature Exceptions() {
  return {"e_", R"(data Oops { Oops(number: i64, list: List) }
fn e_unless(n: i64) -> i64 = if n % 3 == 1 { raise(Oops(n, upto(2))) } else { n }
noinline fn e_check(n: i64, payload: any) { if n % 3 == 0 { raise(payload) } }
fn e_code(e: any) -> i64 = match e { Oops(n, xs) => n + sum(xs), _ => 1 }
fn e_each(xs: List) -> List = match xs { Nil => Nil, Cons(x, more) => Cons(e_unless(x + 2), e_each(more)) }
noinline fn e_pair(n: i64) -> Pair = Pair(e_unless(n), upto(1), to_string(n))
noinline fn e_option(n: i64) -> Option = if n == 2 { raise("two") } else { halve(e_unless(n)) }
noinline fn e_row(a: array<i64>, n: i64) -> array<i64> { var b = poke(a, n); b[0] = e_unless(n); b }
noinline fn e_buffer(n: i64) -> ptr<i64> { let b = buffer(n); b[1] = e_unless(n); b }
fn e_curried(a: any) -> any { let n = e_unless(a as i64)
  fn inner(b: any) -> any = e_unless(n - (b as i64))
  partial(inner) }
pure noinline fn e_pure(n: i64) -> i64 = e_unless(n)
)"};
}

Feature Cycles() {
  return {
      "k_",
      R"(data Knot { Loose, Tie(mutable value: i64, mutable next: Knot, notes: List), Bow(left: Knot, value: i64, mutable next: Knot),
  Hub(mutable all: array<Knot>, mutable other: any, mutable code: fn(i64) -> i64, cell: ptr<Knot>) }
fn k_hub(k: Knot, f: fn(i64) -> i64) -> Knot { let p = alloc<Knot>(1); *p = k; Hub([k, Loose], k, f, p) }
fn k_next(k: Knot) -> Knot = match k { Tie(_, next, _) | Bow(_, _, next) => next, Hub(all, _, _, cell) => if all[0] == *cell { all[1] } else { *cell }, _ => k }
noinline fn k_walk(k: Knot, steps: i64) -> i64 = if steps == 0 { 0 } else { k_walk(k_next(k), steps - 1) * 3 + match k { Tie(_, _, _) | Bow(_, _, _) => k.value, Hub(_, _, _, _) => 7, _ => 1 } }
fn k_first(a: any, b: any) -> any = a
fn k_link(k: Knot, to: Knot, way: i64) -> Knot {
  match k {
    Tie(_, _, _) | Bow(_, _, _) => k.next = to,
    Hub(_, _, _, cell) => match way { 0 => k.all[1] = to, 1 => k.other = to, 2 => k.code = fn(n: i64) -> i64 { k_walk(to, n & 3) }, 3 => k.other = partial(k_first)(to), _ => *cell = to },
    _ => {},
  }
  k
}
fn k_bump(k: Knot) -> Knot = match k { Tie(n, next, xs) => Tie(n + 1, next, xs), Bow(l, n, next) => Tie(n, l, Nil), _ => k }
fn k_chain(n: i64, end: Knot) -> Knot = if n <= 0 { end } else { Tie(n, k_chain(n - 1, end), Nil) }
fn k_letrec(by: i64) -> fn(i64) -> i64 { var f = negate
  f = fn(n: i64) -> i64 { if n & 3 == 0 { by } else { f(n - 1) + 1 } }
  f }
)"};
}

Feature ForeignCalls() {
  return {"h_", R"(opaque Handle destructor "h_close"
extern fn h_open(number: i64) -> Handle
extern pure fn h_make(number: i64) -> Handle
extern fn h_use(handle: borrowed Handle) -> i64
extern pure fn h_peek(handle: borrowed Handle) -> i64
extern fn h_give(handle: owned Handle)
extern fn h_echo(text: borrowed str) -> str
data Handles { NoHandles, More(handle: Handle, rest: Handles), Fork(left: Handles, handle: Handle, right: Handles) }
data Guard { Guard(first: Handle, number: i64, second: Handle) }
fn h_several(n: i64) -> Handles = if n <= 0 { NoHandles } else { More(h_open(n), h_several(n - 1)) }
fn h_count(hs: Handles) -> i64 = match hs { NoHandles => 0, More(h, more) => h_peek(h) + h_count(more), Fork(l, h, _) => h_count(l) + h_use(h) }
fn h_or(hs: Handles, other: Handle) -> Handle = match hs { More(h, _) => h, Fork(Fork(_, h, _), _, _) => h, _ => other }
fn h_rest(hs: Handles) -> Handles = match hs { More(_, more) => more, Fork(l, h, _) => More(h, l), _ => hs }
fn h_renew(hs: Handles) -> Handles = match hs { More(h, more) => More(h_open(h_peek(h) + 1), h_renew(more)), _ => hs }
fn h_flip(hs: Handles, out: Handles) -> Handles = match hs { More(h, more) => h_flip(more, More(h, out)), _ => out }
fn h_number(g: Guard) -> i64 { print("number"); g.number }
noinline fn h_swap(g: Guard) -> Guard = Guard(g.second, g.number + 1, g.first)
noinline fn h_guard(n: i64) -> Guard = Guard(h_open(n), n, h_make(n + 1))
fn h_first(row: array<Handle>) -> i64 { let n = h_use(row[0]); print("first"); n }
fn h_lent(h: borrowed Handle, n: i64) -> i64 { let m = h_peek(h); print("lent"); m + n }
fn h_hold(h: Handle) -> ptr<Handle> { let p = alloc<Handle>(1); *p = h; p }
fn h_cell(p: ptr<Handle>) -> i64 { let n = h_use(*p); print("cell"); n }
fn h_check(n: i64) { if n % 8 == 1 { trap("checked") } }
data Drawer { Drawer(mutable handle: Handle, spare: Handle) }
data Sleeve { Sleeve(handle: Handle) }
fn h_replace(d: Drawer, h: Handle) -> Handle { let old = d.handle; d.handle = h; print("replaced"); if h_peek(old) % 2 == 0 { old } else { d.spare } }
)"};
}

std::string_view Prelude() {
  return R"(rir 1
data Color { Red, Green, Blue }
data List { Nil, Cons(head: i64, tail: List) }
data Tree { Leaf, Node(left: Tree, key: i64, right: Tree), Tip(label: str), Wide(list: List, below: Tree, color: Color) }
data Option { None, Some(value: i64) }
data Pair { Pair(number: i64, list: List, label: str) }
data Holder { Holder(cell: ptr<i64>) }
data Columns { Columns(left: array<i64>, count: i64, right: array<i64>) }
data Event { Idle, Key(i64), Text(str), Named(i64, str), Swapped(str, i64), Twice(i64, i64), Many(List), Lists(List, i64, List), Chosen(Option), Quit }
data Lazy { Lazy(force: fn() -> i64) }
noinline fn poke(a: array<i64>, n: i64) -> array<i64> { var b = a; b[n & 3] = n; b }
noinline fn post(c: Columns, n: i64) -> Columns = Columns(poke(c.left, n), c.count + 1, if n > 1 { poke(c.right, c.count) } else { c.left })
data Poke { Refused, Poked(array<i64>) }
noinline fn try_poke(a: array<i64>, n: i64) -> Poke { if n % 3 == 0 { return Refused }; Poked(poke(a, n)) }
noinline fn width(a: array<i64>) -> i64 = len(a)
noinline fn poke_and_measure(a: array<i64>, n: i64) -> i64 { let b = poke(a, n); let size = if n > 0 { width(a) } else { 0 }; size + b[0] }
noinline fn with_left(c: Columns, left: array<i64>) -> Columns = Columns(left, c.count + 1, c.right)
fn odds(xs: List, n: i64) -> List = match xs { Nil => Nil, Cons(x, more) => Cons(x + n, evens(more)) }
fn evens(xs: List) -> List = match xs { Nil => Nil, Cons(x, more) => if x % 3 == 0 { odds(more, x) } else { Cons(x * 2, odds(more, 1)) } }
noinline fn stack(x: i64, onto: List) -> List = Cons(x * 3 + 1, onto)
fn restack(xs: List, out: List) -> List = match xs { Nil => out, Cons(x, more) => restack(more, stack(x, out)) }
noinline fn event(n: i64, s: str, xs: List) -> Event = match n & 15 {
  0 => Idle, 1 => Key(n), 2 => Text(s), 3 => Named(n, s), 4 => Swapped(s, n), 5 => Twice(n, n + 1), 6 => Many(xs), 7 => Lists(xs, n, rest(xs)), 8 => Chosen(halve(n / 16)), 9 => Quit, _ => Twice(len(s), n) }
noinline fn again(e: Event) -> Event = match e { Key(n) => Twice(n, 2), Text(s) => Swapped(s, 1), Many(xs) => Lists(xs, 0, xs), _ => e }
fn handle(e: Event) -> i64 = match e {
  Key(n) => n, Text(s) => len(s), Named(n, s) => n - len(s), Swapped(s, n) => n * len(s), Twice(a, b) => a - b * 2, Many(xs) => sum(xs), Lists(a, n, b) => digest(a) + n - sum(b), Chosen(o) => or_else(o, 3), _ => 0 }
noinline fn days(n: i64) -> i64 = [31, 28, 31, 30][n & 3] + len(["a", "bc"][n & 1])
lazy global shared: List = upto(3)
fn upto(n: i64) -> List = if n <= 0 { Nil } else { Cons(n, upto(n - 1)) }
fn sum(xs: List) -> i64 = match xs { Nil => 0, Cons(x, more) => x + sum(more) }
fn fold(xs: List, acc: i64, f: fn(i64, i64) -> i64) -> i64 = match xs { Nil => acc, Cons(x, more) => fold(more, f(acc, x), f) }
fn digest(xs: List) -> i64 = fold(xs, 7, fn(acc: i64, x: i64) -> i64 { acc * 31 + x })
fn map_list(xs: List, f: fn(i64) -> i64) -> List = match xs { Nil => Nil, Cons(x, more) => Cons(f(x), map_list(more, f)) }
fn onto(xs: List, out: List) -> List = match xs { Nil => out, Cons(x, more) => onto(more, Cons(x, out)) }
fn rest(xs: List) -> List = match xs { Cons(_, more) => more, _ => xs }
fn maybe(n: i64, xs: List) -> List { let more = Cons(n, xs); if n % 2 == 0 { more } else { xs } }
fn head(xs: List) -> Option = match xs { Nil => None, Cons(x, _) => Some(x) }
fn is_empty(xs: List) -> bool = match xs { Nil => true, _ => false }
noinline fn halve(n: i64) -> Option = if n % 2 == 0 { Some(n / 2) } else { None }
fn or_else(o: Option, other: i64) -> i64 = match o { None => other, Some(x) => x }
noinline fn step(p: Pair) -> Pair = Pair(p.number + 1, Cons(p.number, p.list), p.label)
fn weigh(t: Tree) -> i64 = match t {
  Leaf => 1, Node(l, k, r) => weigh(l) * 3 + k - weigh(r), Tip(s) => len(s), Wide(xs, below, _) => sum(xs) + weigh(below) }
fn insert(t: Tree, key: i64) -> Tree = match t {
  Node(l, k, r) => if key < k { Node(insert(l, key), k, r) } else if key > k { Node(l, k, insert(r, key)) } else { t },
  _ => Node(t, key, Leaf) }
fn mirror(t: Tree) -> Tree = match t {
  Node(Node(a, x, b), k, r) => Node(mirror(r), x, Node(b, k, a)), Wide(xs, below, _) => Node(below, sum(xs), Leaf), _ => t }
fn clip(s: str) -> str = if len(s) > 12 { substring(s, 0, 6) } else { s }
fn negate(x: i64) -> i64 = 0 - x
noinline fn twice(f: fn(i64) -> i64, x: i64) -> i64 = f(f(x))
fn compose(f: fn(i64) -> i64, g: fn(i64) -> i64) -> fn(i64) -> i64 = fn(x: i64) -> i64 { g(f(x)) }
fn buffer(x: i64) -> ptr<i64> { let b = alloc<i64>(4 + (x & 1))
  for k in 0..4 { b[k] = x + k }
  b }
fn one_cell(x: i64) -> ptr<i64> { let b = alloc<i64>(1)
  *b = x
  b }
noinline fn peek(p: ptr<i64>) -> i64 = *p
fn bump(p: ptr<i64>) -> ptr<i64> { p[0] = p[0] + 1
  p }
fn renew(p: ptr<i64>) -> ptr<i64> = if p[0] % 2 == 0 { p } else { buffer(p[1]) }
fn last(p: ptr<i64>) -> ptr<i64> = p + 3
fn scratch(x: i64) -> i64 { let b = alloc<i64>(2 + (x & 63))
  b[1] = x
  if x % 3 == 0 { return 0 }
  let y = b[1]
  free(b)
  y }
fn lists(a: List, b: List) -> ptr<List> { let m = alloc<List>(2)
  m[0] = a
  m[1] = b
  m }
data Account { Account(mutable balance: i64, mutable log: List, mutable row: array<i64>, owner: str) }
noinline fn deposit(a: Account, n: i64) -> Account { a.balance = a.balance + n; a.log = Cons(n, a.log); a.row[n & 3] = n; a }
fn audit(a: Account) -> i64 = match a { Account(n, xs, row, owner) => n + digest(xs) + total(row) + len(owner) }
noinline fn drain(a: Account) -> List = match a.log { Cons(_, more) => { a.log = Nil; more }, _ => upto(1) }
data Generic { Generic(mutable content: any) }
noinline fn exchange(g: Generic, x: any) -> any { let old = g.content; g.content = x; old }
data Wrapped { Wrapped(inner: Inner) }
data Inner { Inner(row: array<i64>) }
data Tagged { Plain(list: List), Marked(mark: i64, list: List), Bare }
fn relist(t: Tagged, xs: List) -> List { var u = t; let old = u.list; u.list = xs; onto(old, u.list) }
fn classify(s: str, t: Tree) -> i64 = match (s, t) { ("1" | "2" | "", _) => 1, (_, Node(Leaf, k, _) | Node(_, k, Leaf)) => k, (_, Tip("3") | Leaf) => 3, _ => 4 }
data Note { Note(text: str, next: Notes) }
data Notes { NoNotes, Notes(first: Note) }
noinline fn note(n: i64) -> Note = Note(to_string(n), NoNotes)
data Sheet { Sheet(row: array<i64>, notes: List) }
fn total(a: array<i64>) -> i64 { var t = 0
  for k in 0..len(a) { t = t * 5 + a[k] }
  t }
noinline fn scaled(a: array<i64>, by: i64) -> array<i64> = map(fn(x: i64) -> i64 { x * by + 1 }, a)
noinline fn digest_squares(a: array<i64>) -> i64 { var b = copy(a) ++ [1]; b[0] = len(a); var r = fill(len(b), 2)
  for k in 1..len(b) { r[k] = r[k - 1] + b[k] }
  var squares = map(fn(x: i64) -> i64 { x * x }, r); squares[0] = 3; total(squares) }
noinline fn down_columns(g: array<i64, 2>, n: i64) -> i64 { var t = 0
  let m = tabulate(len(g), dim(g, 1) + (n & 1), fn(i: i64, j: i64) -> i64 { (i * 7 + j * j + n) % 5 * (j - n) / 3 })
  for j in 1..dim(m, 1) { for i in 0..len(m) { if m[i, j] > m[i, j - 1] { t = t + i * j } } }
  for j in 0..dim(m, 1) { for i in 0..len(m) { t = t * 3 + m[i, j] } }
  t }
fn riffle(a: array<i64>, s: str) -> array<i64> = if len(a) < 2 { a } else { riffle(a[len(a) / 2..len(a)], s) ++ riffle(a[0..len(a) / 2], clip(s ++ "r")) }
fn graft(n: i64, t: Tree, xs: List) -> Tree = if n <= 0 { t } else { Node(graft(n - 2, Wide(xs, t, Red), Nil), sum(xs), graft(n - 1, t, Cons(n, xs))) }
fn ways(n: i64, s: str) -> i64 { if n < 1 { return len(s) }
  var t = n; for k in 0..n { t = t * 3 + ways(k, if k == 1 { s } else { to_string(t) }) }
  t }
noinline fn extremes(a: array<i64>, g: array<i64, 2>, from: i64) -> i64 { var low = from; var high = 0; var row = 0
  for k in 1..len(a) { let x = a[k]; let least = a[low]; if a[high] < x { high = k } else if k == 3 { high = low }; if x <= least { low = k } }
  for k in 0..len(g) { if g[k, from] > g[row, from] { row = k } }
  low * 100 + high * 10 + row }
fn mix(x: i64, y: i64) -> i64 = x * 3 - y
fn dot(a: array<i64>, b: array<i64>) -> i64 = total(tabulate(min(len(a), len(b) + len(a) / 7), fn(k: i64) -> i64 { a[k] * b[k] }))
noinline fn stride_sum(a: array<i64>, from: i64, by: i64, n: i64) -> i64 { var t = 0
  let b = a ++ iota(10)
  for k in from..from + n { t = t + b[k * by] + b[9 - 2 * (k - from) - from] }
  t }
fn sum_of_products(a: array<i64, 2>, b: array<i64, 2>, from: i64) -> i64 { var t = 0
  for j in from..11 { var s = 0.5
    for k in 0..len(a) { s = s + a[k, j & 3] as f64 * b[j & 1, k] as f64 }
    t = t * 3 + s as i64 }
  t }
fn column_sums(g: array<i64, 2>, a: array<i64>) -> array<i64> = map(fn(column: array<i64>) -> i64 { total(map(mix, column, a)) }, transpose(g))
fn spread(a: array<i64>) -> i64 = total(a) - reduce(mix, 1, a)
data Place { Place(x: i64, y: f32) }
data Dot { Dot(at: Place, on: bool, shade: i8) }
fn dot_at(n: i64) -> Dot = Dot(Place(n, n as f32 / 3.0), n > 1, (n - 2) as i8)
fn weigh_dots(a: array<Dot>) -> i64 = reduce(fn(t: i64, d: Dot) -> i64 { t * 7 + d.at.x + d.at.y as i64 + d.on as i64 + d.shade as i64 }, 0, a)
fn short(a: array<i64>) -> array<i64> = a[..min(len(a), 6)]
noinline fn with_row(g: array<i64, 2>, i: i64, a: array<i64>) -> array<i64, 2> { var m = g
  m[i] = map(negate, a)
  m }
fn any_add(a: any, b: any) -> any = (a as i64) + (b as i64)
pure noinline fn cube(n: i64) -> i64 = n * n * n
data Both { Both(first: Option, second: any) }
data Outcome { Stuck, Failed(why: str), Done(both: Both) }
noinline fn attempt(n: i64, otherwise: Outcome) -> Outcome = match n & 3 {
  0 => otherwise, 1 => Failed(to_string(n)), _ => Done(Both(halve(n), n * 4611686018427387904)) }
noinline fn advance(o: Outcome) -> Outcome = match o {
  Done(Both(Some(x), y)) => Done(Both(halve(x), y)), Done(_) => Stuck, _ => o }
fn score(o: Outcome) -> i64 = match o { Stuck => 0, Failed(s) => len(s), Done(Both(x, y)) => or_else(x, 5) + (y as i64) }
data Wrap { Empty, One(any), Two(any, i64) }
noinline fn wrap(%n: i64, %x: any, %old: any) -> any {
^entry: switch %n, 0: ^empty, 1: ^one, 2: ^two, else: ^old
^empty: %e: any = construct Empty
  return %e
^one: %o: any = construct One %x
  return %o
^two: %t: any = construct Two %x, %n
  return %t
^old: return %old
}
noinline fn rewrap(%z: any) -> any {
^entry: match %z, Empty: ^same, One: ^one, Two: ^same
^one: %x: any = field One.0 %z
  %n: i64 = unbox %x
  %b: any = box %n
  %t: any = construct Two %b, %n
  return %t
^same: return %z
}
fn unwrap(%z: any) -> i64 {
^entry: match %z, Empty: ^empty, One: ^one, Two: ^two
^empty: %zero: i64 = const 0
  return %zero
^one: %x: any = field One.0 %z
  jump ^boxed(%x)
^two: %y: any = field Two.0 %z
  jump ^boxed(%y)
^boxed(%b: any): %n: i64 = unbox %b
  return %n
}
fn fn_any(a: any) -> any = a
fn curried(a: any) -> any { let n = (a as i64) * 2
  fn inner(b: any) -> any = n - (b as i64)
  partial(inner) }
)";
}

}  // namespace reclaim::fuzz
