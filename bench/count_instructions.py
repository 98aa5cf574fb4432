"""Counts what is in one step of the GPU's fused LSTM kernels, from their machine code.

It needs nvcc and nvdisasm, and no card. A step is the innermost loop that holds the product.
"""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

NVCC_FLAGS = ["-std=c++20", "--extended-lambda", "--expt-relaxed-constexpr"]
ROUNDING_FLAGS = ["--fmad=false", "--ftz=true"]
KERNEL = re.compile(r"fused_kernel.*ResidentMatrixI.*LstmCellELi(\d+)ELb([01])")
INSTRUCTION = re.compile(r"/\*[0-9a-f]+\*/\s+(?:@!?U?P\d\s+)?(\S+)\s*(.*?)\s*;")


@dataclass
class Instruction:
    name: str
    operands: str

    def registers(self) -> tuple[set[str], set[str]]:
        """Those that it writes, and those that it reads. Of a pair, the first stands for both."""
        first, _, rest = self.operands.partition(",")
        written, read = ("", self.operands) if "[" in first else (first, rest)
        return set(re.findall(r"U?R\d+", written)), set(re.findall(r"U?R\d+", read))


def disassemble(root: Path, card: int) -> tuple[str, str]:
    """The assembler's report and the machine code."""
    with tempfile.NamedTemporaryFile(suffix=".cubin") as binary:
        target = ["-cubin", "-arch=compute_75", f"-code=sm_{card}", "-o", binary.name]
        source = [f"-I{root}/kernels/include", f"{root}/cuda/src/fused_recurrence.cu"]
        command = ["nvcc", *NVCC_FLAGS, *ROUNDING_FLAGS, "-Xptxas=-v", *target, *source]
        report = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
        return report, subprocess.check_output(["nvdisasm", "-c", binary.name], text=True)


def loops_of(code: str) -> Iterator[list[Instruction]]:
    instructions: list[Instruction] = []
    labels: dict[str, int] = {}
    for line in code.splitlines():
        if label := re.match(r"(\.L_x_\d+):", line):
            labels[label[1]] = len(instructions)
        elif found := INSTRUCTION.search(line):
            instructions.append(Instruction(found[1], found[2]))
            target = re.search(r"\.L_x_\d+", found[2])
            if found[1].startswith("BRA") and target and target[0] in labels:
                yield instructions[labels[target[0]] :]


def barriers_in(loop: list[Instruction]) -> list[int]:
    return [at for at, one in enumerate(loop) if one.name.startswith("BAR")]


def multiply_adds(instructions: list[Instruction]) -> int:
    return sum(one.name.startswith("FFMA") for one in instructions)


def awaited_loads(step: list[Instruction], product: list[Instruction]) -> int:
    """Loads from main memory whose value is needed before half of the product has run."""
    count = 0
    for at, load in enumerate(step):
        if load.name.startswith("LDG"):
            later = step[at + 1 :] + step[:at]
            uses = (n for n, one in enumerate(later) if load.registers()[0] & one.registers()[1])
            count += 2 * multiply_adds(later[: next(uses)]) < multiply_adds(product)
    return count


def densest_reads(product: list[Instruction]) -> int:
    """The most reads of shared memory among any 64 consecutive instructions."""
    totals = [0, *accumulate(one.name.startswith("LDS") for one in product)]
    return max(totals[min(at + 64, len(product))] - totals[at] for at in range(len(product)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--card", type=int, default=90, help="its compute capability, times 10")
    options = parser.parse_args()
    report, code = disassemble(options.root, options.card)
    registers = dict(re.findall(r"properties for (\S+)\n.*\n.*Used (\d+) registers", report))
    rows = []
    for function in code.split("\n.text.")[1:]:
        name = function.partition(":")[0]
        if not (kernel := KERNEL.search(name)):
            continue
        step = min((loop for loop in loops_of(function) if len(barriers_in(loop)) >= 2), key=len)
        first, second = barriers_in(step)
        way = "backward" if kernel[2] == "1" else "forward"
        product = step[first:second]
        counts = len(step), awaited_loads(step, product), densest_reads(product), registers[name]
        rows.append((int(kernel[1]), way, *counts))
    line = "{:>4}  {:8}  {:>12}  {:>13}  {:>18}  {:>9}"
    titles = "size", "pass", "instructions", "awaited loads", "shared reads in 64", "registers"
    for row in [titles, *sorted(rows)]:
        print(line.format(*row))


if __name__ == "__main__":
    main()
