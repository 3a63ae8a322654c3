#!/usr/bin/env python3
"""Writes the game's sounds, which are plucked and sliding tones. Pitches are MIDI note numbers."""

import math
import wave
from pathlib import Path

RATE = 11025


def tone(start: float, end: float, seconds: float, rasp: float = 0.2) -> list[float]:
    """Slides from one pitch to another as it fades. More `rasp` gives more overtones."""
    samples, phase, count = [], 0.0, round(seconds * RATE)
    for i in range(count):
        progress = i / count
        phase += math.tau * 440 * 2 ** ((start + (end - start) * progress - 69) / 12) / RATE
        loudness = min(1, i / 40) * (1 - progress) ** 1.5
        samples.append(loudness * math.sin(phase + rasp * math.sin(2 * phase)))
    return samples


def melody(pitches: list[int], beat: float, rasp: float = 0.6) -> list[float]:
    """Plays a note on each beat, where 0 is a rest."""
    return [sample if pitch else 0 for pitch in pitches for sample in tone(pitch, pitch, beat, rasp)]


def tune() -> list[float]:
    lead = [72, 76, 79, 76, 81, 79, 76, 0, 77, 81, 77, 74, 79, 0, 67, 0]
    lead += [72, 76, 79, 76, 81, 79, 84, 0, 83, 79, 77, 74, 72, 0, 0, 0]
    bass = [48, 55, 48, 55, 53, 57, 55, 50, 48, 55, 48, 52, 55, 50, 48, 43]
    return [(high + low) / 2 for high, low in zip(melody(lead, 0.2), melody(bass, 0.4, 1))]


def save(name: str, samples: list[float]) -> None:
    with wave.open(str(Path(__file__).parent / "sounds" / f"{name}.wav"), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(1)
        file.setframerate(RATE)
        file.writeframes(bytes(round(128 + 110 * sample) for sample in samples))


if __name__ == "__main__":
    save("peep", tone(91, 98, 0.06) + tone(93, 100, 0.08))
    save("scatter", tone(100, 91, 0.07) + tone(98, 89, 0.07) + tone(96, 84, 0.12))
    save("squawk", tone(72, 81, 0.08, 3) + tone(81, 62, 0.3, 3))
    save("dash", tone(52, 72, 0.16, 1.5))
    save("kick", tone(55, 31, 0.14, 1))
    save("bonk", tone(74, 45, 0.1, 2) + tone(57, 69, 0.25))
    save("corn", melody([83, 88], 0.09))
    save("home", melody([72, 76, 79, 84], 0.08))
    save("brood", melody([67, 72, 67, 76], 0.12, 1.5))
    save("tick", tone(84, 84, 0.05, 1))
    save("won", melody([72, 76, 79, 84, 79], 0.13) + tone(84, 84, 0.7, 0.8))
    save("lost", melody([67, 66, 65], 0.25, 1.5) + tone(64, 59, 0.7, 1.5))
    save("tune", tune())
