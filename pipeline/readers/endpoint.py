"""An OpenAI-compatible chat endpoint: what is sent to it, and what its refusals mean."""

import os
import re
from functools import cached_property
from ipaddress import ip_address
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import some_of

if TYPE_CHECKING:
    import openai

KEY_VARIABLE = "REASONED_ANSWERS_API_KEY"
TIMEOUT_VARIABLE = "REASONED_ANSWERS_TIMEOUT"
# A server on a CPU may need minutes for the requests in its queue, and a time-out throws its work away.
TIMEOUT_SECONDS, CONNECT_SECONDS = 600, 10
# The client backs off from half a second to eight, or for as long as the server's Retry-After asks.
RETRIES, LISTING_RETRIES = 6, 1
# The client would add headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, which are meant for OpenAI.
SENT_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
# If the server names a parameter in a refusal, the request goes again with the next of these in its place.
PARAMETERS: dict[str, list[dict[str, Any]]] = {
    "logprobs|log prob": [{"logprobs": True, "top_logprobs": 20}, {"logprobs": True, "top_logprobs": 5}, {}],
    "temperature": [{"temperature": 0}, {}],
}
TOO_LONG = re.compile(r"context.(?:length|size|window)|too (?:long|large|many tokens)|maximum.{0,20}length", re.I)
LONGEST_QUOTE = 200


class TooLongError(Exception):
    """The prompt does not fit the model's window."""


class Endpoint:
    def __init__(self, model: str, url: str) -> None:
        self.model = model
        try:
            parts = urlsplit(url.strip())
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise UserError("the reader's URL is not a web address; write it as in http://localhost:8080/v1.")
        if "@" in parts.netloc:
            raise UserError(f"the reader's URL holds a user name or password; put the key in {KEY_VARIABLE} instead.")
        # The query is left out of the address, since some services take their key there.
        self.address = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions')}"
        self.is_local = _is_loopback(parts.hostname or "")
        self._query = dict(parse_qsl(parts.query))
        self._refusals = dict.fromkeys(PARAMETERS, 0)
        self._limit_name = "max_tokens"

    @cached_property
    def models(self) -> list[dict[str, Any]]:
        """What the server says that it has. Not every server says."""
        import openai

        try:
            listing = self._client.with_options(max_retries=LISTING_RETRIES).get("/models", cast_to=object)
        except openai.APIConnectionError as error:
            raise self._unreachable(error) from None
        except (openai.APIError, ValueError):
            return []
        entries = listing.get("data") if isinstance(listing, dict) else None
        return [entry for entry in entries or [] if isinstance(entry, dict)]

    @property
    def description(self) -> dict[str, Any]:
        """The model's entry in the list. llama-server answers with its one model whatever the name."""
        named = [entry for entry in self.models if entry.get("id") in (self.model, f"{self.model}:latest")]
        return next(iter(named or (self.models if len(self.models) == 1 else [])), {})

    def complete(self, prompt: str, most_tokens: int) -> dict[str, Any]:
        """The reply's first choice."""
        import openai

        refusals, limit_name = dict(self._refusals), self._limit_name
        body = {"model": self.model, "messages": [{"role": "user", "content": prompt}], limit_name: most_tokens}
        for name, count in refusals.items():
            body |= PARAMETERS[name][count]
        try:
            reply = self._client.post("/chat/completions", body=body, cast_to=object)
        except openai.APIConnectionError as error:
            raise self._unreachable(error) from None
        except openai.APIStatusError as error:
            self._adapt_to(error, refusals, limit_name)
            return self.complete(prompt, most_tokens)
        except ValueError:
            reply = None
        match reply:
            case {"choices": [{"message": dict()} as choice, *_]}:
                return choice
            case {"error": cause}:
                raise UserError(f"{self.address} gave an error ({self._quote(cause)}); see the server's log.")
        raise UserError(
            f"{self.address} does not reply as a chat endpoint does; check the URL, which often ends in /v1."
        )

    def _adapt_to(self, error: "openai.APIStatusError", refusals: dict[str, int], limit_name: str) -> None:
        """Changes the parameter that the server refused, or else raises what its answer means."""
        status, text = error.status_code, str(error.body)
        if status == 413 or (status in (400, 422, 500) and TOO_LONG.search(text)):
            raise TooLongError from None
        if status in (400, 403, 422):
            if limit_name == "max_tokens" and "max_completion_tokens" in text:
                self._limit_name = "max_completion_tokens"
                return
            for name, count in refusals.items():
                if re.search(name, text, re.I) and count + 1 < len(PARAMETERS[name]):
                    self._refusals[name] = count + 1
                    return
        raise UserError(self._meaning(status, error.body)) from None

    def _meaning(self, status: int, body: object) -> str:
        if status in (401, 403):
            # The server's own words are left out, since they may hold a part of the key.
            cause = "refused the key" if self._key else "needs a key"
            return f"{self.address} {cause} (HTTP {status}); set {KEY_VARIABLE} to a key that may use {self.model}."
        if status == 404:
            names = [str(entry.get("id")) for entry in self.models]
            remedy = f"it lists {some_of(names)}" if names else "check the name, and that the URL ends in /v1"
            return f"{self.address} has no model {self.model}, or no chat endpoint (HTTP 404); {remedy}."
        if 300 <= status < 400:
            return f"{self.address} redirects (HTTP {status}), and text goes only where you say; give the final URL."
        if status == 429 or status >= 500:
            return (
                f"{self.address} is busy or failing (HTTP {status}: {self._quote(body)}); "
                "run the command again later, and it goes on where it stopped."
            )
        return f"{self.address} refused the request (HTTP {status}: {self._quote(body)}); check the server's settings."

    def _unreachable(self, error: Exception) -> UserError:
        import openai

        if isinstance(error, openai.APITimeoutError):
            return UserError(f"{self.address} did not reply in time; check it, or raise {TIMEOUT_VARIABLE} (seconds).")
        return UserError(f"{self.address} cannot be reached; check the URL, and that the server is running.")

    def _quote(self, body: object) -> str:
        text = str(body.get("message", body) if isinstance(body, dict) else body)
        for secret in filter(None, [self._key, *self._query.values()]):
            text = text.replace(secret, "...")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:LONGEST_QUOTE]

    @cached_property
    def _key(self) -> str:
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} holds characters that no key has; copy the key again.")
        return key

    @cached_property
    def _client(self) -> "openai.OpenAI":
        import openai

        key = self._key

        def set_headers(request: Any) -> None:
            for name in set(request.headers) - SENT_HEADERS:
                del request.headers[name]
            if key:
                request.headers["authorization"] = f"Bearer {key}"

        # Text for this machine must not go by way of the proxy that HTTP_PROXY names.
        transport = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not self.is_local, event_hooks={"request": [set_headers]}
        )
        return openai.OpenAI(
            api_key="replaced by set_headers",
            base_url=self.address,
            default_query=self._query,
            timeout=openai.Timeout(positive_setting(TIMEOUT_VARIABLE, TIMEOUT_SECONDS), connect=CONNECT_SECONDS),
            max_retries=RETRIES,
            http_client=transport,
        )


def positive_setting(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not text.isdecimal() or not int(text):
        raise UserError(f"{variable} is {text!r}; set it to a whole number above zero.")
    return int(text)


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified
