"""Keeps one comment on a pull request up to date, through GitHub's REST API."""

import json
import re
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

MAX_CHARACTERS = 65_536

_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')
_TIMEOUT_SECONDS = 30


class NotPosted(Exception):
    """Says why, in a sentence for the job's log."""


@dataclass(frozen=True)
class PullRequest:
    api: str
    repository: str
    number: int
    token: str

    def keep_comment(self, key: str, text: str) -> None:
        """Make `text` the one comment with this key."""
        marker = f"<!-- helm-harness:{re.sub(r'[^A-Za-z0-9_.]', '_', key)[:100]} -->"
        body = {"body": f"{marker}\n{text}"}
        issues = f"{self.api}/repos/{self.repository}/issues"
        try:
            ours = self._ours(f"{issues}/{self.number}/comments?per_page=100", marker)
            if not ours:
                self._request("POST", f"{issues}/{self.number}/comments", body)
            elif ours[0]["body"].strip() != body["body"].strip():
                self._request("PATCH", f"{issues}/comments/{ours[0]['id']}", body)
            for twin in ours[1:]:  # Left by two runs that began at once.
                self._request("DELETE", f"{issues}/comments/{twin['id']}")
        except urllib.error.HTTPError as error:
            if error.code in (403, 404):
                raise NotPosted(
                    "the token can't comment: it is a fork's, or lacks `pull-requests: write`"
                ) from None
            raise NotPosted(f"GitHub answered {error.code}") from None
        except (OSError, ValueError) as error:
            raise NotPosted(f"GitHub did not answer: {error}") from None

    def _ours(self, url: str, marker: str) -> list[Any]:
        """Anyone can write the marker, so the author must be the token's owner too."""
        marked = [comment for comment in self._pages(url) if (comment.get("body") or "").startswith(marker)]
        if not marked:
            return []
        try:
            field, value = "login", self._request("GET", f"{self.api}/user")[0]["login"]
        except urllib.error.HTTPError:
            field, value = "type", "Bot"  # A workflow's token is an app's, and may not ask who it is.
        return [comment for comment in marked if (comment.get("user") or {}).get(field) == value]

    def _pages(self, url: str) -> Iterator[Any]:
        while url.startswith(f"{self.api}/"):
            page, links = self._request("GET", url)
            yield from page
            url = following[1] if (following := _NEXT_PAGE.search(links)) else ""

    def _request(self, method: str, url: str, body: Any = None) -> tuple[Any, str]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Content-Type": "application/json",
            "User-Agent": "helm-harness",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        request = urllib.request.Request(url, body and json.dumps(body).encode(), headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            return json.loads(response.read() or "null"), response.headers.get("Link", "")
