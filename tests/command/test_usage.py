"""The command line, its exit statuses, and `anygpu devices`."""

import json
import os
import re
import subprocess
import unittest

from harness import COMMAND, DEVICE, CommandTest, np


class Usage(CommandTest):
    def test_help_and_version(self):
        for word in "devices", "eval", "check", "bench":
            self.assertIn(f"  {word} ", self.command("--help").stdout)
        self.assertIn("--explain", self.command("eval", "--help").stdout)
        self.assertIn("--json", self.command("devices", "--help").stdout)
        self.assertRegex(self.command("--version").stdout, r"^anygpu \d+\.\d+\.\d+\n$")

    def test_wrong_usage_is_status_2(self):
        for words, *args in [
            ["a command is needed"],
            ["no command `evil`", "evil"],
            ["comes first", "--device", "cpu", "devices"],
            ["does not take `cpu`", "devices", "cpu"],
            ["needs a selector", "devices", "--device"],
            ["cpu:0:0", "devices", "--device=cpu:0:0"],
            ["needs an expression", "eval"],
            ["needs a selector", "eval", "1", "--device"],
            ["cpu:0:0", "eval", "1", "--device", "cpu:0:0"],
            ["does not take `--fast`", "eval", "1", "--fast"],
            ["does not take `--explain=1`", "eval", "1", "--explain=1"],
            ["does not take `-x`", "eval", "1", "-x"],
            ["is the expression quoted", "eval", "1", "+", "2"],
            ["given twice", "eval", "a", "a=1", "a=2"],
            ["neither a number nor a file", "eval", "a", "a=1.2.3"],
            ["neither a number nor a file", "eval", "a", "a="],
            ["-o needs", "eval", "1", "-o"],
            ["known format (.npy, .npz, .csv", "eval", "1", "-o", "out.xls"],
        ]:
            with self.subTest(args):
                self.assertIn(words, self.command(*args, status=2).stderr)

    def test_failures_are_status_1(self):
        self.assert_refused("column 4", "1 +")
        self.assert_refused("absent.npy: No such file", "x", "x=absent.npy")
        self.assert_refused("nosuch", "1", "--device", "nosuch")
        with open("/dev/full", "w") as full:
            self.assertIn("cannot write", self.eval("1", stdout=full, status=1).stderr)

    def test_help_lists_the_functions_and_has_examples_that_run(self):
        shown = self.command("eval", "--help").stdout
        names = shown.split("Functions:")[1].split()
        for name in "arctan2", "real", "argmax", "lstsq", "irfftn":
            self.assertEqual(names.count(name), 1, name)
        example = shown.split("anygpu eval '")[1].split("'")[0]
        self.assertEqual(self.printed(example), "[2. 3.]")

    def test_help_describes_a_function_or_a_topic(self):
        self.assertEqual(
            self.command("eval", "--help", "amax").stdout,
            "amax(a, [axis], *, [keepdims])\n    The greatest value\n",
        )
        topic = self.command("eval", "--help", "scan").stdout
        self.assertLessEqual({"cumsum", "diff"}, set(re.findall(r"^(\w+)\(", topic, re.M)))
        self.assertNotIn("amax", topic)
        self.assertIn("Usage:", self.command("eval", "x + 1", "--help").stdout)

    def test_help_has_every_name_of_numpy_that_works(self):
        def complaint(text):
            words = [COMMAND, "eval", "--device", "cpu", text]
            environment = os.environ | {"ANYGPU_DISABLE": "libraries"}
            return subprocess.run(words, capture_output=True, text=True, env=environment).stderr

        shown = self.command("eval", "--help").stdout
        functions = set(shown.split("Functions:")[1].split())
        others = set(re.findall(r"\w+", shown.split("Constants:")[1]))
        self.assertLessEqual({"asarray", "concat", "permute_dims", "cumulative_sum"}, functions)
        for name in {*dir(np), *dir(np.linalg), *dir(np.fft), *dir(np.random)} - functions:
            self.assertIn("there is no function", complaint(f"{name}()"), name)
        for name in set(dir(np)) - others:
            if isinstance(getattr(np, name), (type, float, type(None))):
                self.assertTrue(complaint(f"zeros(1, {name})") and complaint(name), name)
        for name in set(dir(np.ndarray)) - others:
            self.assertIn("arrays have no", complaint(f"ones(1).{name}"), name)

    def test_a_misspelt_function_gets_a_suggestion(self):
        for wrong, right in ("chloesky", "cholesky"), ("Sum", "sum"), ("arcsine", "arcsin"):
            self.assert_refused(f"did you mean `{right}`?", f"{wrong}(1)")
        self.assertNotIn("did you mean", self.eval("frobnicate(1)", status=1).stderr)

    def test_numbers(self):
        for given, shown in [
            ("010", "10"),
            ("-0x10", "-16"),
            ("18446744073709551615", "18446744073709551615"),
            ("-9223372036854775809", "-9.223372036854776e+18"),
            ("2.5e-1", "0.25"),
            ("-inf", "-inf"),
            ("True", "True"),
            ("2j", "2j"),
            ("1e1-2.5j", "(10-2.5j)"),
        ]:
            self.assertEqual(self.printed("k", f"k={given}"), shown)

    def test_an_expression_may_look_like_an_option_or_a_binding(self):
        self.assertEqual(self.printed("-h", "h=2"), "-2")
        self.assertEqual(self.printed("-ones(1)"), "[-1.]")
        self.assertEqual(self.printed("--1"), "1")
        self.assertEqual(self.printed("--", "-o", "o=2"), "-2")
        self.assertEqual(self.printed("x=k+1", "k=2"), "3")

    def test_explain_names_device_and_steps(self):
        done = self.eval("m = ones((40, 40)); sum(exp(m @ m * 0))", "--explain")
        self.assertEqual(done.stdout, "1600.0\n")
        self.assertRegex(done.stderr, r"^\w+:\d+ is \S.*, where a copy moves \d+ GB/s\n")
        self.assertRegex(done.stderr, r"matmul .* \([\d.e-]+ ms, \d+%\)\n")
        self.assertRegex(done.stderr, r"\n\w+:\d+ \[.+\] matmul float64")
        self.assertRegex(done.stderr, r"\n\w+:\d+ \[.+\] reduction .*exp, sum")


class Devices(CommandTest):
    def test_json_and_text_agree(self):
        report = json.loads(self.command("devices", "--json", "--device", DEVICE).stdout)
        text = self.command("devices", "--device", DEVICE).stdout
        device = report["devices"][0]
        self.assertTrue(text.startswith(f"{device['id']}  {device['name']}\n  "))
        self.assertIn(device["type"], ["gpu", "cpu", "accelerator"])
        self.assertEqual(
            list(device["implementations"]), ["elementwise", "matmul", "fft", "linalg"]
        )
        for domain, name in device["implementations"].items():
            self.assertIn(f"{domain:12} {name}\n", text)
        statuses = {plugin["name"]: plugin["status"] for plugin in report["plugins"]}
        self.assertEqual(statuses[device["backend"]], "ready")

    def test_a_selector_opens_and_blames_nothing_else(self):
        done = self.command("devices", "--json", env=os.environ | {"DEVICE_SELECTOR": "cpu"})
        report = json.loads(done.stdout)
        opened = [plugin["name"] for plugin in report["plugins"] if plugin["status"] != "unopened"]
        self.assertEqual(opened, ["cpu"])
        self.assertEqual(report["unserved_gpus"], [])

    def test_plugins_are_listed_where_no_device_matches(self):
        with open("broken.so", "w") as plugin:
            plugin.write("not a library")
        options = {"status": 1, "env": os.environ | {"ANYGPU_PLUGIN_PATH": os.getcwd()}}
        done = self.command("devices", "--device", "broken", **options)
        self.assertIn("no device matches", done.stderr)
        self.assertRegex(done.stdout, r"broken +failed: .*broken\.so")
        report = json.loads(self.command("devices", "--json", "--device=broken", **options).stdout)
        self.assertEqual(report["devices"], [])
        (broken,) = (plugin for plugin in report["plugins"] if plugin["name"] == "broken")
        self.assertEqual(broken["status"], "failed")
        self.assertIn("broken.so", broken["reason"])


unittest.main()
