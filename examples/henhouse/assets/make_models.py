#!/usr/bin/env python3
"""Writes the game's models, which are coloured balls, boxes and cones. Each faces -Z."""

import json
import math
import random
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

Vector = tuple[float, float, float]
Outline = Sequence[tuple[float, float]]

X: Vector = (1, 0, 0)
Y: Vector = (0, 1, 0)
Z: Vector = (0, 0, 1)
SIDES = (-1, 1)

WHITE, BLACK, RED, ORANGE, YELLOW = 0xFFFAF0, 0x2A2024, 0xE5392F, 0xFF9D1E, 0xFFE03A
RUST, WOOD, LEAF = 0xE8601C, 0x9A6B43, 0x3F9B45


@dataclass
class Part:
    """A rigid piece of a model, which clips turn about its pivot."""

    name: str
    pivot: Vector = (0, 0, 0)
    points: list[float] = field(default_factory=list)
    colours: bytearray = field(default_factory=bytearray)
    corners: list[int] = field(default_factory=list)

    def lathe(self, colour: int, at: Vector, size: Vector, outline: Outline, sides: int) -> None:
        """Turns an outline of (radius, height) about Y."""
        first = len(self.points) // 3
        linear = [round((channel / 255) ** 2.2 * 255) for channel in colour.to_bytes(3, "big")]
        for (radius, height), side in product(outline, range(sides)):
            angle = math.tau * (side + 0.5) / sides
            unit = (radius * math.sin(angle), height, radius * math.cos(angle))
            self.points += [round(at[i] + unit[i] * size[i] / 2 - self.pivot[i], 3) for i in range(3)]
            self.colours += bytes([*linear, 255])
        for ring, side in product(range(len(outline) - 1), range(sides)):
            a, b = (first + ring * sides + (side + step) % sides for step in (0, 1))
            if outline[ring][0]:
                self.corners += [a, b, b + sides]
            if outline[ring + 1][0]:
                self.corners += [a, b + sides, a + sides]

    def ball(self, colour: int, at: Vector, size: Vector, rings: int = 5) -> None:
        angles = [math.pi * ring / rings for ring in range(rings + 1)]
        self.lathe(colour, at, size, [(round(math.sin(a), 6), -math.cos(a)) for a in angles], 2 * rings)

    def box(self, colour: int, at: Vector, size: Vector) -> None:
        self.lathe(colour, at, size, [(0, -1), (2**0.5, -1), (2**0.5, 1), (0, 1)], 4)

    def pyramid(self, colour: int, at: Vector, size: Vector) -> None:
        self.lathe(colour, at, size, [(0, -1), (2**0.5, -1), (0, 1)], 4)


@dataclass
class Swing:
    """A part's motion in a clip: to and fro about an axis, by so many degrees."""

    part: Part
    axis: Vector
    degrees: float
    rest: float = 0

    def rotation(self, phase: float) -> list[float]:
        half = math.radians(self.rest + self.degrees * math.sin(math.tau * phase)) / 2
        return [round(value, 5) for value in (*(a * math.sin(half) for a in self.axis), math.cos(half))]


@dataclass
class Clip:
    name: str
    seconds: float
    swings: list[Swing]


class Buffer:
    """The binary chunk of a GLB file, and the tables that describe it."""

    def __init__(self) -> None:
        self.data = b""
        self.views: list[object] = []
        self.accessors: list[object] = []

    def add(self, code: str, kind: str, values: Sequence[float]) -> int:
        """Stores values in a `struct` format, and gives their accessor."""
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}[kind]
        packed = struct.pack(f"<{len(values)}{code}", *values)
        stored = struct.unpack(f"<{len(values)}{code}", packed)
        accessor = {
            "bufferView": len(self.views),
            "componentType": {"B": 5121, "H": 5123, "f": 5126}[code],
            "normalized": code == "B",
            "type": kind,
            "count": len(values) // width,
            "min": [min(stored[i::width]) for i in range(width)],
            "max": [max(stored[i::width]) for i in range(width)],
        }
        self.accessors.append(accessor)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed)})
        self.data += packed + bytes(-len(packed) % 4)
        return len(self.accessors) - 1

    def mesh(self, part: Part) -> object:
        attributes = {"POSITION": self.add("f", "VEC3", part.points), "COLOR_0": self.add("B", "VEC4", part.colours)}
        indices = self.add("H", "SCALAR", part.corners)
        return {"primitives": [{"attributes": attributes, "indices": indices, "material": 0}]}

    def animation(self, clip: Clip, parts: list[Part]) -> object:
        phases = [key / 8 for key in range(9)]
        times = self.add("f", "SCALAR", [phase * clip.seconds for phase in phases])
        samplers, channels = [], []
        for index, swing in enumerate(clip.swings):
            rotations = [value for phase in phases for value in swing.rotation(phase)]
            samplers.append({"input": times, "output": self.add("f", "VEC4", rotations)})
            channels.append({"sampler": index, "target": {"node": parts.index(swing.part), "path": "rotation"}})
        return {"name": clip.name, "samplers": samplers, "channels": channels}


def save(name: str, parts: list[Part], clips: Sequence[Clip] = ()) -> None:
    buffer = Buffer()
    document: dict[str, object] = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(parts)))}],
        "nodes": [{"name": part.name, "translation": part.pivot, "mesh": i} for i, part in enumerate(parts)],
        "meshes": [buffer.mesh(part) for part in parts],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}],
    }
    if clips:
        document["animations"] = [buffer.animation(clip, parts) for clip in clips]
    document.update(buffers=[{"byteLength": len(buffer.data)}], bufferViews=buffer.views, accessors=buffer.accessors)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.data), b"BIN") + buffer.data
    )
    file = Path(__file__).parent / "models" / f"{name}.glb"
    file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def bird(name: str, feathers: int, *, grown: bool) -> None:
    body = Part("Body", (0, 0.6, 0))
    body.ball(feathers, (0, 0.65, 0.05), (0.9, 0.8, 1.05))
    head = 0.55 if grown else 0.75
    body.ball(feathers, (0, 1.15, -0.35), (head, head, head))
    body.ball(ORANGE, (0, 1.12, -0.4 - head / 2), (0.22, 0.14, 0.36), 2)
    if grown:
        body.ball(RED, (0, 0.97, -0.6), (0.12, 0.22, 0.12), 3)
        for i in (-1, 0, 1):
            body.ball(RED, (0, 1.48 - 0.05 * abs(i), -0.35 + 0.15 * i), (0.16, 0.28, 0.2), 3)
            body.ball(feathers, (0.16 * i, 1.05 - 0.08 * abs(i), 0.55), (0.2, 0.6, 0.36), 3)
    parts = [body]
    idle, run, flap = [Swing(body, X, 12, -10)], [Swing(body, Z, 9)], [Swing(body, X, 3, -25)]
    for side, label in zip(SIDES, ("Left", "Right")):
        body.ball(BLACK, (0.36 * head * side, 1.24, -0.35 - 0.3 * head), (0.11, 0.11, 0.11), 3)
        wing, leg = Part(f"{label}Wing", (0.38 * side, 0.85, 0)), Part(f"{label}Leg", (0.18 * side, 0.4, 0))
        wing.ball(feathers, (0.47 * side, 0.62, 0.08), (0.16, 0.56, 0.7), 4)
        leg.box(ORANGE, (0.18 * side, 0.2, 0), (0.08, 0.4, 0.08))
        leg.box(ORANGE, (0.18 * side, 0.03, -0.08), (0.22, 0.06, 0.28))
        parts += [wing, leg]
        idle += [Swing(wing, Z, 0), Swing(leg, X, 0)]
        run += [Swing(wing, Z, 15 * side, 25 * side), Swing(leg, X, 50 * side)]
        flap += [Swing(wing, Z, 45 * side, 85 * side), Swing(leg, X, 0, -60)]
    save(name, parts, [Clip("idle", 1.2, idle), Clip("run", 0.3, run), Clip("flap", 0.12, flap)])


def fox() -> None:
    body, tail = Part("Body", (0, 0.6, 0)), Part("Tail", (0, 0.7, 0.55))
    body.ball(RUST, (0, 0.65, 0), (0.65, 0.62, 1.35))
    body.ball(RUST, (0, 0.98, -0.7), (0.68, 0.56, 0.62))
    body.ball(WHITE, (0, 0.88, -1), (0.36, 0.26, 0.6), 4)
    body.ball(BLACK, (0, 0.92, -1.3), (0.14, 0.14, 0.14), 3)
    tail.ball(RUST, (0, 0.82, 0.98), (0.44, 0.44, 0.95), 4)
    tail.ball(WHITE, (0, 0.82, 1.38), (0.32, 0.32, 0.5), 4)
    parts = [body, tail]
    run, dizzy = [Swing(body, X, 6), Swing(tail, Y, 22)], [Swing(body, Z, 35), Swing(tail, X, 5, 30)]
    for side in SIDES:
        body.pyramid(BLACK, (0.2 * side, 1.36, -0.64), (0.22, 0.36, 0.14))
        body.ball(BLACK, (0.17 * side, 1.1, -0.92), (0.1, 0.1, 0.1), 3)
    for index, (side, end) in enumerate(product(SIDES, SIDES)):
        leg = Part(f"Leg{index}", (0.2 * side, 0.5, 0.38 * end))
        leg.box(BLACK, (0.2 * side, 0.25, 0.38 * end), (0.14, 0.5, 0.14))
        parts.append(leg)
        run.append(Swing(leg, X, 45 * side * end))
        dizzy.append(Swing(leg, Z, 5, 50 * side))
    save("fox", parts, [Clip("run", 0.4, run), Clip("dizzy", 0.6, dizzy)])


def pumpkin() -> None:
    part = Part("Pumpkin")
    for lobe in range(7):
        angle = math.tau * lobe / 7
        part.ball(ORANGE, (0.22 * math.sin(angle), 0, 0.22 * math.cos(angle)), (0.62, 0.92, 0.62), 4)
    part.box(LEAF, (0, 0.48, 0), (0.13, 0.26, 0.13))
    save("pumpkin", [part])


def corn() -> None:
    part = Part("Corn")
    part.ball(YELLOW, (0, 0.15, 0), (0.45, 1.2, 0.45))
    for side in SIDES:
        part.ball(0x1E7A3A, (0.22 * side, -0.2, 0), (0.3, 0.8, 0.5), 3)
    save("corn", [part])


def coop() -> None:
    part = Part("Coop")
    part.box(0xC8402F, (0, 1.1, 0), (3.6, 2.2, 2.4))
    part.box(WHITE, (0, 2.2, 0), (4, 0.16, 2.8))
    part.pyramid(0x56627A, (0, 2.98, 0), (4.2, 1.4, 3))
    part.box(WHITE, (0, 0.8, 1.2), (1.4, 1.6, 0.1))
    part.box(BLACK, (0, 0.7, 1.22), (1.1, 1.4, 0.1))
    for side in SIDES:
        part.box(WHITE, (1.78 * side, 1.1, 1.18), (0.18, 2.2, 0.18))
        part.box(YELLOW, (1.2 * side, 1.3, 1.2), (0.45, 0.45, 0.1))
    save("coop", [part])


def hedge() -> None:
    """A hedge that is 4 m long."""
    part = Part("Hedge")
    part.box(0x27753A, (0, -0.2, 0), (3.8, 0.6, 0.9))
    for i in range(5):
        part.ball((0x2F8A42, 0x389648)[i % 2], (0.78 * (i - 2), 0.1, 0), (1.2, 1.05 + 0.15 * (i % 2), 1.15), 4)
    save("hedge", [part])


def scenery() -> None:
    """The lawn of 30 m by 20 m, its fence, and the wood around it."""
    part, chance = Part("Scenery"), random.Random(3)
    part.box(0x5FA548, (0, -0.15, 0), (120, 0.2, 80))
    for stripe in range(15):
        part.box((0x86C65A, 0x7DBD53)[stripe % 2], (2 * stripe - 14, -0.05, 0), (2, 0.1, 20))
    for side in SIDES:
        for height in (0.35, 0.75):
            part.box(WHITE, (0, height, 10.1 * side), (30, 0.14, 0.08))
            part.box(WHITE, (15.1 * side, height, 0), (0.08, 0.14, 20))
        posts = [(x, 10.1 * side) for x in range(-15, 16, 2)] + [(15.1 * side, z) for z in range(-8, 9, 2)]
        for x, z in posts:
            part.box(WHITE, (x, 0.5, z), (0.22, 1, 0.22))
    for _ in range(70):
        at = (chance.uniform(-19, 19), 0.04, chance.uniform(-10, 13))
        part.pyramid(chance.choice((WHITE, 0xFFB3CF, 0x5FA548, 0x5FA548)), at, (0.16, 0.18, 0.16))
    trees = [(3.7 * i, -13.0) for i in range(-6, 7)] + [(18.8 * s, 4.0 * i) for s in SIDES for i in range(-2, 3)]
    for x, z in trees:
        x, z, width = x + chance.uniform(-0.7, 0.7), z + chance.uniform(-0.8, 0.8), chance.uniform(3, 4.2)
        part.box(WOOD, (x, 0.8, z), (0.5, 1.8, 0.5))
        part.ball(chance.choice((LEAF, LEAF, 0x2F8446, 0xE0A030)), (x, 1.2 + width / 2, z), (width, width, width), 4)
    save("scenery", [part])


if __name__ == "__main__":
    bird("hen", WHITE, grown=True)
    bird("chick", YELLOW, grown=False)
    for model in (fox, pumpkin, corn, coop, hedge, scenery):
        model()
