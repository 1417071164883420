"""Rewrites a template so that it records the branches that it runs, without changing its output.

Go templates have no global state, and a context must not carry ours, since charts hash and print
their contexts. So each template keeps a log in a variable of its own:

- A named template gets a twin that prints its log after its text. Each `include` of a literal name
  calls the twin and moves that log into its own, whatever the context is.
- Between files, and while `tpl` or an `include` of a computed name runs, the log is parked in
  `.Release`. A file, or a named template under its real name, takes it out for as long as it runs.

No line is added or removed.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from harness.model.coverage import FILE_OFFSET
from harness.template.instrument.branches import can_skip
from harness.template.syntax.pipelines import TOKEN, unquote
from harness.template.syntax.tree import (
    Action,
    Control,
    Define,
    Node,
    Tag,
    Template,
    TemplateCall,
    Text,
    prints_nothing,
)

MARK = "helm-harness-coverage:"


def _find_parking(context: str) -> str:
    return (
        '{{$hh_in := dict}}{{if kindIs "map" <context>}}'
        '{{if typeIs "map[string]interface {}" (index <context> "Release")}}'
        '{{$hh_in = index <context> "Release"}}{{end}}{{end}}'
    ).replace("<context>", context)


_KEY = f'"{MARK}"'
_PARK = "{{$hh_ := set $hh_in " + _KEY + " $hh_log}}"
_UNPARK = "{{$hh_ := unset $hh_in " + _KEY + "}}"
_TAKE_LOG = (
    _find_parking(".") + "{{$hh_lent := index $hh_in " + _KEY + "}}{{$hh_log := or $hh_lent dict}}" + _UNPARK
)
_PRINT_LOG = "{{print " + _KEY + ' (keys $hh_log | join " ")}}'
_COLLECT = f' | list $hh_log | include "{MARK}collect"'

REPORTER = (
    """\
{{- define "<mark>collect"}}{{$parts := splitList "<mark>" (index . 1)}}
  {{- $hh_ := set (index . 0) (rest $parts | join " ") 1}}{{first $parts}}
{{- end}}
{{- define "<mark>include"}}<lend><park>{{include (index . 1) (index . 2)}}<unpark>{{end}}
{{- define "<mark>tpl"}}<lend>
  {{- if or (contains "include" (index . 1)) (contains "template" (index . 1))}}<park>{{end}}
  {{- tpl (index . 1) (index . 2)}}<unpark>
{{- end}}
# <mark> {{index .Release "<mark>" | default dict | keys | sortAlpha | join " "}}
""".replace("<mark>", MARK)
    .replace("<lend>", "{{$hh_log := index . 0}}" + _find_parking("(index . 2)"))
    .replace("<park>", _PARK)
    .replace("<unpark>", _UNPARK)
)
"""This template runs last, and prints the log as a comment."""


def with_probes(template: Template, named: Collection[str], number: Callable[[int, bool], int]) -> str:
    """Return the template's text with probes. `named` lists all defines, and `number` numbers a branch."""
    rewriter = _Rewriter(template.text, named, number)
    runs = not all(prints_nothing(node) for node in template.body)
    if runs:
        rewriter.parts += _TAKE_LOG, rewriter.probe(FILE_OFFSET)
    rewriter.rewrite(template.body)
    rewriter.copy_to(len(template.text))
    if runs:
        rewriter.parts.append(" {{- " + _PARK[2:] if template.text.endswith("{") else _PARK)
    return "".join(rewriter.parts)


def _trimmed(tags: str, left: bool = False, right: bool = False) -> str:
    return ("{{- " if left else "{{") + tags[2:-2] + (" -}}" if right else "}}")


def _quoted(name: str) -> str:
    return '"' + "".join(f"\\x{ord(c):02x}" if c in '"\\' or c < " " else c for c in name) + '"'


def _twin(name: str) -> str:
    return _quoted(f"{MARK} {name}")


def _twin_call(name: str, context: str) -> str:
    return "{{" + f"include {_twin(name)} {context}{_COLLECT}" + "}}"


class _Rewriter:
    def __init__(self, text: str, named: Collection[str], number: Callable[[int, bool], int]) -> None:
        self.text = text
        self.named = named
        self.number = number
        self.parts: list[str] = []
        self.position = 0

    def copy_to(self, end: int) -> None:
        self.parts.append(self.text[self.position : end])
        self.position = end

    def probe(self, offset: int, taken: bool = True) -> str:
        return '{{$hh_ := set $hh_log "' + str(self.number(offset, taken)) + '" 1}}'

    def replace(self, tag: Tag, tags: str) -> None:
        """Put `tags` in a tag's place, with its trim markers and its line breaks."""
        self.copy_to(tag.start)
        breaks = "\n" * (tag.last_line - tag.line - tags.count("\n"))
        self.parts.append(_trimmed(tags[:-2] + breaks + "}}", tag.trim_left, tag.trim_right))
        self.position = tag.end

    def rewrite(self, body: Sequence[Node]) -> None:
        for node in body:
            if isinstance(node, Action):
                if "include" in node.code or "tpl" in node.code:
                    self.replace(node, "{{" + self.redirected(node.code) + "}}")
            elif isinstance(node, Control):
                self.control(node)
            elif isinstance(node, Define):
                self.define(node)
            elif isinstance(node, TemplateCall) and node.name in self.named:
                self.replace(node, self.call(node))

    def call(self, node: TemplateCall | Define) -> str:
        return _twin_call(node.name, f"({self.redirected(node.code)})" if node.code else "nil")

    def control(self, control: Control) -> None:
        for arm in control.arms:
            chained = "else " if arm is not control.arms[0] and arm.keyword != "else" else ""
            opening = "{{" + f"{chained}{arm.keyword} {self.redirected(arm.code)}" + "}}"
            self.replace(arm, opening + self.probe(arm.start))
            self.rewrite(arm.body)
        if can_skip(control):
            last = control.arms[-1]
            self.replace(last.close, "{{else}}" + self.probe(last.start, taken=False) + "{{end}}")

    def define(self, define: Define) -> None:
        # `block` may stand anywhere, `define` only at the top: so a block defines under `if false`.
        block = define.keyword == "block"
        before, after = (self.call(define) + "{{if false}}", "{{end}}") if block else ("", "")

        def opening(name: str) -> str:
            return "{{" + f"{define.keyword} {name}{' .' * block}" + "}}"

        if all(prints_nothing(node) for node in define.body):
            # Go lets a blank definition give way to any other, so both must stay blank.
            blank = "".join(node.text for node in define.body if isinstance(node, Text))
            start, end, real = "", "", blank
        else:
            start, end = "{{$hh_log := dict}}" + self.probe(define.start), _PRINT_LOG
            real = _TAKE_LOG + _twin_call(define.name, ".") + "{{if $hh_lent}}" + _PARK + "{{end}}"
        self.replace(define, before + opening(_twin(define.name)) + start)
        self.rewrite(define.body)
        self.replace(define.close, end + "{{end}}" + opening(_quoted(define.name)) + real + "{{end}}" + after)

    def redirected(self, code: str) -> str:
        """Return the code with each `include` and `tpl` rewritten to pass the log on."""
        for start, end, text in sorted(self.call_edits(code), reverse=True):
            code = code[:start] + text + code[end:]
        return code

    def call_edits(self, code: str) -> Iterator[tuple[int, int, str]]:
        tokens = list(TOKEN.finditer(code))
        for index, token in enumerate(tokens[:-1]):
            if token[0] not in ("include", "tpl"):
                continue
            depth, end = 0, len(code)
            for later in tokens[index + 1 :]:
                if depth == 0 and later[0][0] in "|)":
                    end = later.start()
                    break
                depth += (later[0] == "(") - (later[0][0] == ")")
            name = tokens[index + 1]
            if token[0] == "include" and name[0][0] in '"`' and unquote(name[0]) in self.named:
                yield *name.span(), _twin(unquote(name[0]))
                yield end, end, _COLLECT
            else:
                yield *token.span(), "list $hh_log"
                yield end, end, f' | include "{MARK}{token[0]}"'
