#!/usr/bin/env python3
"""Tensors go to PyTorch and back by DLPack, on an NVIDIA GPU whose streams are kept busy."""

import sys
import unittest

try:
    import torch
except ImportError:
    torch = None
if not torch or not torch.cuda.is_available():
    print("skipped: needs PyTorch and an NVIDIA GPU")
    sys.exit(77)

from binding import Queue

COUNT = 1 << 20
queue = Queue("cuda")
ours = torch.cuda.ExternalStream(queue.native.stream)


def keep_busy(stream):
    with torch.cuda.stream(stream):
        torch.cuda._sleep(400_000_000)  # cycles


class Exchange(unittest.TestCase):
    def round_trip(self, theirs, start, busy):
        source = torch.zeros(COUNT, device="cuda")
        keep_busy(busy)
        source.fill_(start)
        x = queue.from_dlpack(source)
        self.assertEqual(x.address(), source.data_ptr())
        y = queue.eval("2 * x + 1", x=x)
        result = torch.from_dlpack(y)
        self.assertEqual(result.data_ptr(), y.address())
        result += 10
        z = queue.eval("2 * x + 1", x=queue.from_dlpack(result))
        copy = torch.from_dlpack(z).clone()
        del x, y, z, result
        still_busy = not theirs.query()
        self.assertTrue(bool((copy == 4 * start + 23).all()))
        queue.wait()
        return still_busy

    def test_a_round_trip_is_in_order_and_never_waits(self):
        for theirs in torch.cuda.default_stream(), torch.cuda.Stream():
            with torch.cuda.stream(theirs):
                self.round_trip(theirs, 1, theirs)  # loads kernels, and fills both pools
                self.assertTrue(self.round_trip(theirs, 2, theirs))
                self.assertTrue(self.round_trip(theirs, 3, ours))

    def test_memory_is_not_reused_under_a_consumer(self):
        for value in 1, 2:  # loading a kernel waits, so only the second time is there a race
            x = queue.eval(f"full({COUNT}, {value})")
            address, result = x.address(), torch.from_dlpack(x)
            keep_busy(torch.cuda.current_stream())
            copy = result + 1
            del x, result
            reuser = queue.eval(f"full({COUNT}, -5)")
            self.assertEqual(reuser.address(), address)
            self.assertTrue(bool((copy == value + 1).all()))

    def test_a_tensor_is_given_back_once_the_work_is_done(self):
        queue.wait()
        before = torch.cuda.memory_allocated()
        x = queue.from_dlpack(torch.ones(COUNT, device="cuda"))
        keep_busy(ours)
        del x
        self.assertGreater(torch.cuda.memory_allocated(), before)
        queue.wait()
        self.assertEqual(torch.cuda.memory_allocated(), before)

    def test_types_and_views_keep_their_meaning(self):
        integers = "bool", "int8", "uint8", "int64"
        for name in *integers, "float16", "bfloat16", "float32", "float64", "complex64":
            source = torch.arange(60, device="cuda").to(getattr(torch, name)).reshape(6, 10)
            view = source[1:, 1::2].T
            result = torch.from_dlpack(queue.eval("x + x", x=queue.from_dlpack(view)))
            torch.testing.assert_close(result, view + view, rtol=0, atol=0)

    def test_a_tensor_on_the_host_is_refused(self):
        class OnHost:
            def __dlpack__(self, stream, **options):
                return torch.ones(4).__dlpack__(**options)

        with self.assertRaisesRegex(RuntimeError, "tensor's device"):
            queue.from_dlpack(OnHost())


unittest.main()
