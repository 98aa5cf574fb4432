"""The table of a network's layers."""


class Summary(str):
    """Text that a prompt or a notebook shows as it is."""

    def __repr__(self) -> str:
        return str(self)


def summarise(layers: list[tuple[str, str, bool, int, int]]) -> Summary:
    rows = [("layer", "settings", "output", "weights")]
    for name, description, per_step, width, weights in layers:
        rows.append((name, description, f"{'steps x ' * per_step}{width}", f"{weights:,}"))
    rows.append(("total", "", "", f"{sum(layer[-1] for layer in layers):,}"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    line = "{:<%d}  {:<%d}  {:>%d}  {:>%d}" % tuple(widths)  # noqa: UP031
    return Summary("\n".join(line.format(*row) for row in rows))
