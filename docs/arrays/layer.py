"""Calls the export of kernels.rir with NumPy's arrays. Usage: layer.py LIBRARY"""

import ctypes
import sys
import weakref

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
MAX_RANK = 8
ELEMENT = ctypes.sizeof(ctypes.c_double)


class Array(ctypes.Structure):
    """`reclaim_array`. Its strides count elements, where NumPy's count bytes."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("sizes", ctypes.c_int64 * MAX_RANK),
        ("strides", ctypes.c_int64 * MAX_RANK),
        ("owner", ctypes.c_void_p),
    )


library = ctypes.CDLL(sys.argv[1])
library.layer.argtypes = (Array, Array)
library.layer.restype = Array
library.reclaim_release.argtypes = (ctypes.c_void_p,)


def lend(matrix: Matrix) -> Array:
    strides = tuple(stride // ELEMENT for stride in matrix.strides)
    return Array(matrix.ctypes.data, matrix.shape, strides)


def adopt(array: Array) -> Matrix:
    """A view of the result, which is released with the last view of it."""
    (rows, columns), (down, across) = array.sizes[:2], array.strides[:2]
    length = (rows - 1) * down + (columns - 1) * across + 1
    memory = (ctypes.c_double * length).from_address(array.data)
    weakref.finalize(memory, library.reclaim_release, array.owner)
    strides = (down * ELEMENT, across * ELEMENT)
    return np.ndarray((rows, columns), np.float64, memory, strides=strides)


def layer(x: Matrix, weights: Matrix) -> Matrix:
    return adopt(library.layer(lend(x), lend(weights)))


random = np.random.default_rng(1)
inputs, weights = random.normal(size=(40, 40)), random.normal(size=(40, 7))
for x in (inputs, inputs[::2], inputs.T):
    np.testing.assert_allclose(layer(x, weights), 1 / (1 + np.exp(-x @ weights)))
print("NumPy agrees on whole, stepped and transposed inputs")
