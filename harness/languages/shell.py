"""Finds the fault in a shell script, with tree-sitter's grammar of Bash.

The grammar stumbles over some valid words, tests and here-documents, so those are masked first. It also
accepts a few things that no shell does, such as an empty block, so the tree is searched for them.
"""

import re
from collections.abc import Iterator

import tree_sitter
import tree_sitter_bash

from harness.languages.fault import SyntaxFault
from harness.system.memoize import memoize

_LANGUAGE = tree_sitter.Language(tree_sitter_bash.language())
_LONGEST = 64 * 1024
_MOST_PIPES = 1000
"""The time to parse a pipeline grows with the square of its length."""
_CHUNK = 64
_MOST_PASSES = 32

_HEREDOC = re.compile(r"""(?<!<)<<(-?)[ \t]*+(['"]?)\\?([\w.!-]++)\2""")
# The grammar's scanner is C code with fixed buffers, so it gets plain ASCII and no here-document.
_UNSAFE = re.compile(r"[^\t\n -~]")
_LONG_REDIRECT = re.compile(r"<<[<-]?|<>")
_MASKED = re.compile(
    r"""(?P<blank>\\\n | (?<![^\s;&|(])\#[^\n]*+ | (?<=\s)\d[<>]{1,2}&?[\w/.-]++(?![^\s;&|)]))
      | \\. | `(?:[^`\\]++|\\.)*+` | \$'(?:[^'\\]++|\\.)*+' | '[^']*+'
      | "(?:[^"\\$]++ | \\. | \$\((?:[^()]++|\([^()]*+\))*+\) | \$\{[^{}]*+\} | \$)*+"
      | \$\{(?:[^{}\n]++|\{[^{}\n]*+\})*+\}
      | \$\(\((?:[^()\n]++|\((?:[^()\n]++|\([^()\n]*+\))*+\))*+\)\)
      | (?<![^\s;&|!(])\[\[\s.{0,400}?\s\]\](?![^\s;&|)])
      | [\[\]] | \$\#|[$?*](?![({])""",
    re.VERBOSE | re.DOTALL,
)
# After a long pipeline the grammar may take the next line for arguments. A `case` pattern keeps its bars.
_PIPE = re.compile(r"(?<=\S) \|\s(?!\s*+[^\s()]++\s*+(?:\|\s*+[^\s()]++\s*+){0,30}\))")
_LOOP_WITHOUT_WORDS = re.compile(r"\bfor [ \t]*+\w++(?:[ \t]++in[ \t]*+(?=[;\n])|[ \t](?=[ \t]*+do\b))")
_CLOSERS = frozenset(("then", "else", "elif", "fi", "do", "done", "esac", "}"))
_OPENERS = frozenset(("then", "else", "do", "{"))
_BLOCKS = frozenset(("if_statement", "elif_clause", "else_clause", "do_group", "compound_statement"))
_ENDS_BLOCK = frozenset(("fi", "done", "}", "elif_clause", "else_clause"))


@memoize(2**22, size=lambda script: len(script))
def shell_fault(script: str) -> SyntaxFault | None:
    """Return the first fault for which Bash refuses the script, or None if it is valid or too long."""
    if len(script) > _LONGEST or script.count("|") > _MOST_PIPES:
        return None
    text = _without_heredocs(script)
    if isinstance(text, SyntaxFault):
        return text
    text = _LONG_REDIRECT.sub(lambda match: "<".ljust(len(match[0])), _UNSAFE.sub("x", text))
    # Each mask keeps the length of what it hides, so that an offset still gives the line.
    masked = _MASKED.sub(lambda match: (" " if match["blank"] else "x") * len(match[0]), text)
    masked = _PIPE.sub("&& ", masked)
    masked = _LOOP_WITHOUT_WORDS.sub(lambda match: _plain_loop(match[0]), masked)
    if not (fault := _first_fault(masked)):
        return None
    # A mask may pair the wrong quotes, so a fault counts only if the bare script has one too.
    if not _first_fault(text):
        return None
    offset, cause = fault
    return SyntaxFault(text.rstrip().count("\n", 0, offset) + 1, cause)


def _plain_loop(head: str) -> str:
    """Return a loop's head that the grammar accepts, in place of `for name in` or `for name`."""
    return ("for x" if head.rstrip().endswith(" in") else "for x;").ljust(len(head))


def _without_heredocs(script: str) -> str | SyntaxFault:
    """Return the script with its here-documents blanked, or the fault of one whose end is not alone."""
    lines = script.split("\n")
    markers: list[tuple[str, str]] = []
    misplaced = None
    for index, line in enumerate(lines):
        if markers:
            tabs, marker = markers[0]
            if (line.lstrip("\t") if tabs else line) in (marker, f"{marker})", f'{marker})"'):
                markers.pop(0)
                misplaced, lines[index] = None, line.strip().removeprefix(marker)
                continue
            # A quote after the marker ends a string that holds the whole here-document.
            if line.strip().startswith(marker) and not line.strip().removeprefix(marker).startswith(
                tuple("'\"`)")
            ):
                misplaced = misplaced or SyntaxFault(index + 1, "the end of a here-document must stand alone")
            lines[index] = ""
        elif "<<" in line and not line.lstrip().startswith("#"):
            markers = [(match[1], match[3]) for match in _HEREDOC.finditer(line) if not match[3].isdigit()]
    return (misplaced or "") if markers else "\n".join(lines)


def _first_fault(text: str) -> tuple[int, str] | None:
    """Return the offset and the cause of the first fault, or None if the parser has to be stopped."""
    source = f"{text}\n".encode()
    # Error recovery reads some texts again and again, so the input ends after a number of reads.
    reads_left = _MOST_PASSES * (len(source) // _CHUNK + _CHUNK)

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK] if reads_left > 0 else b""

    root = tree_sitter.Parser(_LANGUAGE).parse(read).root_node
    return next(_faults(root, text), None) if reads_left > 0 else None


def _faults(root: tree_sitter.Node, text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the cause of each fault, in the order of the text."""
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if node.is_missing:
            yield node.start_byte, f"`{kind}` is missing" if not node.is_named else "a word is missing"
        elif node.is_error:
            # Whole commands at the start of an error are sound: the fault is the first loose token.
            loose = next((child for child in node.children if _is_loose(child)), node)
            if loose is not node and loose.has_error:
                pending.append(loose)
            else:
                yield loose.start_byte, "what starts here is unfinished or out of place"
        elif kind == "command":
            name = node.child(0)
            if name and (word := text[name.start_byte : name.end_byte]) in _CLOSERS:
                yield node.start_byte, f"unexpected `{word}`"
            if node.has_error:
                pending += reversed(node.children)
        else:
            children = [child for child in node.children if child.type != "comment"]
            kinds = [child.type for child in children]
            for child, following in zip(children, [*kinds[1:], "fi"], strict=False):
                if kind in _BLOCKS and child.type in _OPENERS and following in _ENDS_BLOCK:
                    yield child.start_byte, f"no command follows `{child.type}`"
                elif kind == "compound_statement" and child.type == "{" and _is_glued(child):
                    yield child.start_byte, "no space follows `{`"
                elif child.type == ";;" and kind != "case_item":
                    yield child.start_byte, "unexpected `;;`"
            pending += reversed(children)


def _is_loose(node: tree_sitter.Node) -> bool:
    return node.has_error or (not node.is_named and node.type not in (";", "&", "\n"))


def _is_glued(brace: tree_sitter.Node) -> bool:
    following = brace.next_sibling
    return following is not None and following.start_byte == brace.end_byte and following.type != "subshell"
