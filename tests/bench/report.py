#!/usr/bin/env python3
"""Prints the CSV of bench_shapes, bench_features or bench_crowd as Markdown, and draws charts."""
import argparse
import csv
import math
import statistics
from xml.sax.saxutils import escape

WIDTH, LABELS, MARGIN, ROW, GAP = 860, 300, 50, 15, 22
FASTER, SLOWER, INK, GRID = "#2a78b5", "#d1702a", "#222222", "#dddddd"
PANEL_HEIGHT, PANEL_TOP, PANEL_LEFT = 260, 90, 70
SIDES = {"gemmd": ("gemmd", FASTER), "launched": ("gemmd, no resident kernel", "#9cc3e0"),
         "mps": ("cuBLASLt under MPS", SLOWER),
         "plain": ("cuBLASLt in each process", "#777777")}


def ratio(row, column="cublaslt_first_us"):
    return float(row[column]) / float(row["best_us"])


def untuned_ratio(row):
    return ratio(row) / ratio(row, "untuned_us")


def mean_ratio(rows, column="cublaslt_first_us"):
    return statistics.geometric_mean(ratio(row, column) for row in rows)


def title(row):
    batch = f" ×{row['batch']}" if row["batch"] != "1" else ""
    return (f"{row['type'].removesuffix('_r')} {row['transA']}{row['transB']} "
            f"{row['m']}×{row['n']}×{row['k']}{batch}")


def by_class(rows):
    classes = {}
    for row in rows:
        classes.setdefault(row["class"], []).append(row)
    return classes


def times(row, *columns):
    values = (float(row[column + "_us"]) for column in columns)
    return [f"{us:.{2 if us < 10 else 1 if us < 1000 else 0}f}" for us in values]


def print_table(words, numbers, lines):
    print("| " + " | ".join(words + numbers) + " |")
    print("|" + "---|" * len(words) + "---:|" * len(numbers))
    for line in lines:
        print("| " + " | ".join(line) + " |")
    print()


def print_classes(rows):
    columns = ("cublaslt_first_us", "cublaslt_best_us", "untuned_us", "floor_us")
    print_table(["Class"],
                ["cuBLASLt's first", "Its best", "gemmd untuned", "Minimum time", "Worst shape",
                 "Worst untuned"],
                ([name, *(f"{mean_ratio(class_rows, column):.2f}" for column in columns),
                  f"{min(map(ratio, class_rows)):.2f}",
                  f"{min(map(untuned_ratio, class_rows)):.2f}"]
                 for name, class_rows in {**by_class(rows), "all": rows}.items()))


def print_shapes(rows):
    columns = ("cublaslt_first", "cublaslt_best", "untuned", "best", "floor")
    print_table(["Class", "Shape"],
                ["cuBLASLt's first, µs", "Its best", "gemmd untuned", "gemmd best", "Minimum time",
                 "Ratio"],
                ([row["class"], title(row), *times(row, *columns), f"{ratio(row):.2f}"]
                 for row in rows))


def print_features(rows):
    print_table(["Case"], ["Baseline, µs", "gemmd untuned", "gemmd best", "Ratio"],
                ([row["feature"], *times(row, "yardstick", "untuned", "best"),
                  f"{ratio(row, 'yardstick_us'):.2f}"] for row in rows))


def text(x, y, words, anchor="start", weight="normal"):
    return (f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">'
            f"{escape(words)}</text>")


def picture(height, marks):
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
                      f'font-family="sans-serif" font-size="12" fill="{INK}">',
                      '<rect width="100%" height="100%" fill="white"/>', *marks, "</svg>\n"])


def bar(row, y, x_of):
    value = ratio(row)
    left, right = sorted((x_of(1), x_of(value)))
    return [text(LABELS - MARGIN, y, title(row), "end"),
            f'<rect x="{left:.1f}" y="{y - 9}" width="{max(right - left, 1):.1f}" height="10" '
            f'fill="{FASTER if value >= 1 else SLOWER}"/>',
            text(right + 4, y, f"{value:.2f}") if value >= 1
            else text(left - 4, y, f"{value:.2f}", "end")]


def chart(rows):
    """Bars from 1 on a logarithmic axis, so that a loss is as long as the same gain."""
    low = min(-1, math.floor(math.log2(min(map(ratio, rows)))))
    high = max(1, math.ceil(math.log2(max(map(ratio, rows)))))

    def x_of(value):
        return LABELS + (WIDTH - LABELS - MARGIN) * (math.log2(value) - low) / (high - low)

    marks, y = [], 2 * GAP
    for name, class_rows in by_class(rows).items():
        y += GAP
        marks.append(text(10, y, f"{name}: {mean_ratio(class_rows):.2f}", weight="bold"))
        for row in class_rows:
            y += ROW
            marks += bar(row, y, x_of)
    axis = [text(10, GAP,
                 "cuBLASLt's first choice's time over gemmd's best: above 1, gemmd is faster",
                 weight="bold")]
    for tick in (2.0 ** power for power in range(low, high + 1)):
        axis += [f'<path d="M{x_of(tick):.1f} {2 * GAP + 6}V{y + 6}" '
                 f'stroke="{INK if tick == 1 else GRID}"/>',
                 text(x_of(tick), 2 * GAP, f"{tick:g}", "middle")]
    return picture(y + GAP, axis + marks)


def figures(values):
    shown = [format(values[side], ",.0f" if values[side] >= 100 else ".3g") if side in values
             else "" for side in SIDES]
    is_compared = "gemmd" in values and values.get("mps")
    return [*shown, f"{values['gemmd'] / values['mps']:.2f}" if is_compared else ""]


def print_processes(rows):
    loads = {}
    for row in rows:
        load = row["case"], row["shape"].replace("x", "×"), row["processes"], row["figure"]
        loads.setdefault(load, {})[row["side"]] = float(row["value"])
    print_table(["Case", "Shape", "Processes", "Figure"],
                [*(name for name, _ in SIDES.values()), "gemmd over MPS"],
                ([*load, *figures(values)] for load, values in loads.items()))


def curve(points, colour):
    path = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
    return [f'<path d="M{path}" fill="none" stroke="{colour}" stroke-width="2"/>',
            *(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points)]


def panel(rows, start, heading):
    """One figure against the number of processes. The sides are decades apart, so both axes are
    logarithmic, and a figure of zero has no point."""
    points = [(row["side"], int(row["processes"]), float(row["value"])) for row in rows
              if float(row["value"]) > 0]
    counts = sorted({count for _, count, _ in points})
    low = math.floor(math.log10(min(value for *_, value in points)))
    high = math.floor(math.log10(max(value for *_, value in points))) + 1
    left, right, bottom = start + PANEL_LEFT, start + WIDTH / 2 - GAP, PANEL_TOP + PANEL_HEIGHT

    def x_of(count):
        return left + (right - left) * math.log2(count) / math.log2(max(counts[-1], 2))

    def y_of(value):
        return round(bottom - PANEL_HEIGHT * (math.log10(value) - low) / (high - low), 1)

    marks = [text(left, PANEL_TOP - ROW, heading, weight="bold"),
             text((left + right) / 2, bottom + GAP + ROW, "processes", "middle"),
             *(text(x_of(count), bottom + GAP - 4, str(count), "middle") for count in counts)]
    for tick in (step * 10 ** power for power in range(low, high + 1) for step in (1, 2, 5)):
        if tick <= 10 ** high:
            marks += [f'<path d="M{left} {y_of(tick)}H{right}" stroke="{GRID}"/>',
                      text(left - 6, y_of(tick) + 4, f"{tick:,}", "end")]
    for side in SIDES:
        own = sorted((x_of(count), y_of(value)) for whose, count, value in points if whose == side)
        marks += curve(own, SIDES[side][1]) if own else []
    return marks


def processes_chart(sweep):
    shape = sweep[0]["shape"].replace("x", "×")
    marks = [text(10, GAP, f"bf16 TN {shape}, call and wait", weight="bold")]
    drawn = [SIDES[side] for side in SIDES if any(row["side"] == side for row in sweep)]
    for place, (name, colour) in enumerate(drawn):
        x, y = PANEL_LEFT + place * (WIDTH - PANEL_LEFT) / len(SIDES), 2 * GAP
        marks += [*curve([(x, y - 4), (x + ROW, y - 4)], colour), text(x + GAP + 2, y, name)]
    for start, figure, heading in ((0, "calls_per_s", "Calls a second, all together"),
                                   (WIDTH / 2, "p99_us", "p99 of a call, µs")):
        marks += panel([row for row in sweep if row["figure"] == figure], start, heading)
    return picture(PANEL_TOP + PANEL_HEIGHT + MARGIN, marks)


def save(path, svg):
    with open(path, "w", encoding="utf-8") as file:
        file.write(svg)


def report_processes(rows, chart_path, parser):
    sweep = [row for row in rows if row["case"] == "sweep"]
    if chart_path and not sweep:
        parser.error("the chart needs the case named sweep")
    print_processes(rows)
    if chart_path:
        save(chart_path, processes_chart(sweep))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="as written by --csv")
    parser.add_argument("--chart", metavar="SVG", help="where to draw the shapes or the sweep")
    arguments = parser.parse_args()
    with open(arguments.results, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if rows and "side" in rows[0]:
        report_processes(rows, arguments.chart, parser)
        return
    if not rows or any(row["wrong"] != "0" for row in rows):
        parser.error("the file has no results, or wrong ones")
    if "feature" in rows[0]:
        print_features(rows)
        return
    print_classes(rows)
    print_shapes(rows)
    if arguments.chart:
        save(arguments.chart, chart(rows))


if __name__ == "__main__":
    main()
