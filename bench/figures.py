"""One figure for each tool, and how the benchmarks print them."""

Figures = dict[str, float]


def added(figures: Figures, scale: float = 1) -> Figures:
    return {tool: (value - figures["none"]) * scale for tool, value in figures.items() if tool != "none"}


def show(title: str, unit: str, figures: Figures, reference: str) -> None:
    print(title)
    for tool, value in figures.items():
        ratio = f"{value / figures[reference]:8.2f} x {reference}" if figures.get(reference) else ""
        print(f"  {tool:12}{value:10.3f} {unit:3}{ratio}", flush=True)
