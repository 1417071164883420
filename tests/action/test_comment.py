import pytest

from action.comment import NotPosted, PullRequest
from tests.action.github import BOT, PERSON

MARKER = "<!-- helm-harness:report -->\n"


def post(github, text, token="workflow", key="report"):
    PullRequest(github.url, "o/r", 7, token).keep_comment(key, text)


def bodies(github):
    return [comment["body"] for comment in github.comments.values()]


@pytest.mark.parametrize("token", ["workflow", "personal"])
def test_one_comment_is_made_and_then_edited_only_when_it_differs(github, token):
    for text in ("one", "two", "two"):
        post(github, text, token)
    assert bodies(github) == [MARKER + "two"]
    assert github.writes == ["POST", "PATCH"]


def test_the_comment_is_found_on_a_later_page(github):
    for number in range(250):
        github.add(MARKER + "old" if number == 230 else "talk", BOT)
    post(github, "new")
    assert bodies(github) == ["talk"] * 230 + [MARKER + "new"] + ["talk"] * 19


def test_a_comment_that_only_looks_like_ours_is_left_alone(github):
    github.add(MARKER + "pasted", PERSON)
    post(github, "other", key="other")
    post(github, "ours")
    assert bodies(github) == [MARKER + "pasted", "<!-- helm-harness:other -->\nother", MARKER + "ours"]


def test_twins_from_runs_that_raced_become_one(github):
    github.add(MARKER + "a", BOT)
    github.add(MARKER + "b", BOT)
    post(github, "c")
    assert bodies(github) == [MARKER + "c"]


@pytest.mark.parametrize(("token", "reason"), [("fork", "pull-requests: write"), ("wrong", "answered 401")])
def test_a_refusal_says_why(github, token, reason):
    with pytest.raises(NotPosted, match=reason):
        post(github, "text", token)
    assert bodies(github) == []
