"""Genotypes and groups of people as bits, for counting many groups against every SNP."""

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.kernels.bits import bit_planes
from powerstudy.kernels.overlaps import overlaps


def genotype_planes(data: Dataset) -> np.ndarray:
    """Return levels × words × factors, with a bit for each person; three levels or more."""
    return bit_planes(data.genotypes, np.arange(len(data)), int(data.levels.max(initial=3)))


def packed(members: np.ndarray) -> np.ndarray:
    """Turn sets × items flags into words × sets, in the bit order of `genotype_planes`."""
    sets, items = members.shape
    octets = np.zeros((sets, (items + 63) // 64 * 8), np.uint8)
    octets[:, : (items + 7) // 8] = np.packbits(members, axis=1, bitorder="little")
    return np.ascontiguousarray(octets.view("<u8").T)


def counts_among(groups: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """Count each level of each factor in `packed` groups of people: levels × groups × factors."""
    return np.array([overlaps(groups, plane) for plane in planes])
