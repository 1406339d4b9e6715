(: The functions of YAML rule files. A blank line ends each, and a query is given those that it calls. :)

declare function Q{urn:semclf}is-a($items, $concepts) { $items/(@name, kind-of) = $concepts };

declare function Q{urn:semclf}at($items, $places) {
  $items/(@bodyloc, bodyloc) = $places ! (., $semclf-parts?(string(.)))
};

declare function Q{urn:semclf}in-section($items, $names) { $items/(@section, ancestor::section/@name) = $names };

declare function Q{urn:semclf}says($items, $patterns) {
  some $text in $items/ancestor-or-self::sentence/@text, $pattern in $patterns
  satisfies matches($text, $pattern, 'i;j')
};

declare function Q{urn:semclf}in-time($items) {
  sort($items, (), function($item) {
    let $element := $item/ancestor-or-self::*[1], $note := $element/ancestor-or-self::note
    return (string(($element/@date, $note/@date, '9999')[1]), number($element/@position))
  })
};

declare function Q{urn:semclf}first($items) { head(Q{urn:semclf}in-time($items)) };

declare function Q{urn:semclf}latest($items) { Q{urn:semclf}in-time($items)[last()] };

declare function Q{urn:semclf}value($item) {
  number(if ($item instance of element()) then ($item[self::measurement]/@value, $item/@dose, $item)[1] else $item)
};

declare function Q{urn:semclf}lowest($items) {
  let $low := min($items ! Q{urn:semclf}value(.)[. = .]) return head($items[Q{urn:semclf}value(.) = $low])
};

declare function Q{urn:semclf}highest($items) {
  let $high := max($items ! Q{urn:semclf}value(.)[. = .]) return head($items[Q{urn:semclf}value(.) = $high])
};

declare function Q{urn:semclf}dates($items) {
  distinct-values(
    $items ! xs:date(if (. instance of node()) then string(ancestor-or-self::note/@date) else substring(string(.), 1, 10))
  )
};

declare function Q{urn:semclf}in-one-note($items) {
  $items instance of node()+ and count($items/ancestor-or-self::note) = 1
};

declare function Q{urn:semclf}days($from, $to) {
  if (empty($from) or empty($to)) then ()
  else if (Q{urn:semclf}in-one-note(($from, $to))) then 0
  else sort(distinct-values(for $a in Q{urn:semclf}dates($from), $b in Q{urn:semclf}dates($to) return days-from-duration($b - $a)))
};

declare function Q{urn:semclf}distinct-days($items) {
  if (Q{urn:semclf}in-one-note($items)) then 1 else count(Q{urn:semclf}dates($items))
};
