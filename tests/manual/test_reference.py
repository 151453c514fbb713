"""The manual, the man page and the completions name what exists, and all of it."""

import re
import unittest

from pages import OPTION, PAGES, ROOT, options_of, shell, subcommands

MAN_PAGE = (ROOT / "tools/command/anygpu.1").read_text().replace("\\-", "-")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def text_of(*patterns):
    return "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


def completions(*words):
    return shell(f"""source '{ROOT}/tools/command/completion.bash'
        COMP_WORDS=(anygpu {" ".join(map(repr, words))}) COMP_CWORD={len(words)}
        set +e; _anygpu anygpu "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}" """).split()


class Pages(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"({page.relative_to(ROOT)})", PAGES[0].read_text())

    def test_names_of_the_api_exist(self):
        known = text_of("include/anygpu/*.h", "plugins/portable/kernels/user/*.h")
        known = set(re.findall(r"\w+", known + text_of("plugins/portable/user/*.c")))
        for page in PAGES:
            named = set(re.findall(r"\b(?:ag|AG)_\w*[^\W_]\b", page.read_text()))
            self.assertEqual(named - known, set(), page.name)

    def test_every_variable_is_described(self):
        read = set(re.findall(r'"(ANYGPU_[A-Z_]+)"', text_of("core/**/*.c", "plugins/**/*.c")))
        self.assertEqual(set(re.findall(r"ANYGPU_[A-Z_]+", MAN_PAGE)), read)
        self.assertEqual(set(re.findall(r"ANYGPU_[A-Z_]+", text_of("docs/devices.md"))), read)

    def test_the_man_page_has_every_option(self):
        sections = dict(re.findall(r"^\.SS anygpu (\w+)(.*?)(?=^\.S[SH])", MAN_PAGE, re.M | re.S))
        self.assertEqual(list(sections), subcommands())
        for name, section in sections.items():
            described = set(re.findall(OPTION, section)) | {"--device", "--help"}
            self.assertEqual(described, options_of(name), name)


class Completion(unittest.TestCase):
    def test_commands_and_options(self):
        self.assertEqual(completions("c"), ["cache", "check"])
        for name in subcommands():
            self.assertEqual(set(completions(name, "-")), options_of(name))

    def test_values(self):
        self.assertEqual(completions("check", "--group", "matm"), ["matmul"])
        self.assertEqual(completions("eval", "--device", ""), ["cpu", "gpu"])
        self.assertEqual(completions("eval", "x", "-o", ""), [])


if __name__ == "__main__":
    unittest.main()
