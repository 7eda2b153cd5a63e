// Sets the sheets of content.py. Each gets the largest type in which it fits one page.

#let sheets = json(bytes(sys.inputs.sheets))

// The margins leave room for Letter paper, which is 18 mm shorter.
#set page(paper: "a4", margin: (x: 13mm, y: 18mm))
#set document(title: if sheets.first().title == "" { "Crossword" } else { sheets.first().title })
#set text(font: "Libertinus Serif", size: 10pt, top-edge: 0.8em, bottom-edge: -0.2em)
#set par(leading: 0.08em, spacing: 0pt)
#set block(spacing: 0pt)
// A run that is wider than a column, such as a long blank, may break anywhere.
#show regex("[!-\u{52f}]{22,}"): run => run.text.clusters().map(box).join()

#let type-sizes = (11pt, 10pt, 9pt, 8.5pt, 8pt, 7.5pt, 7pt)
#let running-size = 9.5pt // for a list that needs further pages
#let largest-cell = 10mm
#let smallest-cell = 5.5mm // a grid shrinks below this only to fit the page
#let grid-shares = (0.7, 0.55) // of the page's height
#let shortest-column = 3cm
#let gap = 4mm

#let draw-square(square, side) = box(
  width: side,
  height: side,
  stroke: if square.kind != "gap" { 0.5pt },
  fill: (block: luma(15%), gap: luma(80%)).at(square.kind, default: none),
  {
    if square.is_circled {
      place(circle(radius: side / 2, stroke: 0.4pt))
    }
    place(top + left, dx: 0.05 * side, text(size: 0.33 * side, square.number))
    place(center + horizon, dy: 0.1 * side, text(size: 0.6 * side, square.letter))
  },
)

#let draw-bars(square, side) = {
  let thick = (thickness: 0.11 * side, cap: "square")
  box(width: side, height: side, stroke: square.bars.map(each => (each, thick)).to-dict())
}

#let draw-grid(squares, side) = box(
  width: squares.first().len() * side,
  height: squares.len() * side,
  // Layer by layer, so that no gap covers a line, and no cell a bar.
  for (draw, is-drawn) in (
    (draw-square, square => square.kind == "gap"),
    (draw-square, square => square.kind in ("open", "block")),
    (draw-bars, square => square.bars != ()),
  ) {
    for (row, line) in squares.enumerate() {
      for (col, square) in line.enumerate() {
        if is-drawn(square) {
          place(top + left, dx: col * side, dy: row * side, draw(square, side))
        }
      }
    }
  },
)

// Returns a block for each item. A heading stays with its first item.
#let set-items(sections, size) = for section in sections {
  for (at, item) in section.items.enumerate() {
    let body = {
      set text(size: size)
      if at == 0 {
        block(inset: (top: 0.5em, bottom: 0.3em), sticky: true, strong(section.heading))
      }
      if item.label == "" {
        block(inset: (bottom: 0.15em), item.text)
      } else {
        let label = align(end, strong(item.label))
        let widths = (0.55em * calc.max(2, item.label.len()), auto)
        block(inset: (bottom: 0.15em), grid(columns: widths, gutter: 0.4em, label, item.text))
      }
    }
    (body,)
  }
}

// Fills columns of these heights in turn. Returns each one's items, or none if some are left over.
#let fill-columns(items, heights, rooms) = {
  let columns = ()
  let next = 0
  for room in rooms {
    let first = next
    while next < items.len() and heights.at(next) <= room {
      room -= heights.at(next)
      next += 1
    }
    columns.push(items.slice(first, next))
  }
  if next == items.len() { columns }
}

#let column-width(area, count) = (area.width - (count - 1) * gap) / count

#let heights-of(items, width) = items.map(item => measure(item, width: width).height)

#let set-columns(columns, tops) = grid(
  columns: (1fr,) * columns.len(),
  column-gutter: gap,
  ..columns.zip(tops).map(((items, top)) => pad(top: top, items.join())),
)

// Returns the size of a cell for a grid that stands above its lists.
#let side-above(squares, area, share) = {
  let rows = squares.len()
  let by-height = calc.max(share * area.height / rows, smallest-cell)
  calc.min(largest-cell, area.width / squares.first().len(), by-height, (area.height - gap) / rows)
}

// Returns how many columns suit some items: three for clues, and more for single words.
#let column-count(items, area) = {
  let widest = calc.max(1mm, ..items.map(item => measure(item).width))
  calc.clamp(calc.floor((area.width + gap) / (widest + gap)), 3, 6)
}

// The grid on top, and even columns below it. Returns none if they do not fit.
#let lists-below(squares, items, area, share: none) = {
  let side = side-above(squares, area, share)
  let count = column-count(items, area)
  let heights = heights-of(items, column-width(area, count))
  let even = heights.sum(default: 0pt) / count + calc.max(0pt, ..heights)
  let room = calc.min(calc.max(even, shortest-column), area.height - squares.len() * side - gap)
  let columns = fill-columns(items, heights, (room,) * count)
  if columns != none {
    align(center, draw-grid(squares, side))
    set-columns(columns, (gap,) * count)
  }
}

// One column beside the grid, and three below it. Returns none if they do not fit.
#let lists-around(squares, items, area) = {
  let width = column-width(area, 4)
  let side = calc.min(side-above(squares, area, grid-shares.last()), (area.width - width - gap) / squares.first().len())
  let below = squares.len() * side + gap / 2
  let tops = (0pt, below, below, below)
  let columns = fill-columns(items, heights-of(items, width), tops.map(top => area.height - top))
  if columns != none and side >= smallest-cell {
    block(width: 100%, {
      place(top + end, draw-grid(squares, side))
      set-columns(columns, tops)
    })
  }
}

#let set-body(sheet, area) = {
  for size in type-sizes {
    let items = set-items(sheet.sections, size) + ()
    for arrange in (..grid-shares.map(share => lists-below.with(share: share)), lists-around) {
      let body = arrange(sheet.squares, items, area)
      if body != none { return body }
    }
  }
  let items = set-items(sheet.sections, running-size) + ()
  let side = side-above(sheet.squares, area, grid-shares.first())
  align(center, draw-grid(sheet.squares, side))
  v(gap)
  columns(column-count(items, area), gutter: gap, items.join())
}

#let set-head(sheet) = {
  for (words, size) in ((sheet.title, 18pt), (sheet.byline, 10pt), (sheet.notes, 10pt)) {
    if words != "" {
      block(inset: (bottom: 2mm), text(size: size, words))
    }
  }
}

#for sheet in sheets {
  pagebreak(weak: true)
  set text(dir: if sheet.is_right_to_left { rtl } else { ltr })
  set-head(sheet)
  context {
    let width = page.width - 2 * page.margin.left.length
    let height = page.height - page.margin.bottom.length - here().position().y - 1pt
    set-body(sheet, (width: width, height: calc.max(height, 8cm)))
  }
}
