"""Carries the library's calls over aiohttp, whose requests take less time than those of httpx."""

from functools import cached_property
from typing import Any, cast
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx
from telegram.error import NetworkError
from telegram.request import BaseRequest, RequestData

from core.errors import SetupError

TIMEOUT_SECONDS = 30
SLOWEST_BYTES_A_SECOND = 20_000


class AiohttpRequest(BaseRequest):
    def __init__(self, api_url: str) -> None:
        self._proxy = _proxy_for(urlsplit(api_url))

    @cached_property
    def _session(self) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            # The library's own choice of certificates, which works where the system has none.
            connector=aiohttp.TCPConnector(ssl=httpx.create_ssl_context(), limit=0),
            headers={"User-Agent": self.USER_AGENT},
            proxy=self._proxy,
        )

    @property
    def read_timeout(self) -> float:
        """The library adds a long poll's own wait to this."""
        return TIMEOUT_SECONDS

    async def initialize(self) -> None:
        pass

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        request = request_data or RequestData()
        timeout = aiohttp.ClientTimeout(
            total=_seconds_to_upload(request),
            connect=TIMEOUT_SECONDS,
            sock_read=read_timeout if isinstance(read_timeout, int | float) else TIMEOUT_SECONDS,
        )
        form = _form(request) if request_data else None
        try:
            async with self._session.request(
                method, url, data=form, timeout=timeout, allow_redirects=False
            ) as response:
                return response.status, await response.read()
        except aiohttp.ClientConnectorError as error:
            raise NetworkError(str(error)) from error
        except aiohttp.ClientHttpProxyError as error:
            raise NetworkError(f"the proxy says {error.status} {error.message}") from None
        except (aiohttp.ClientError, TimeoutError) as error:
            # The text of these can hold the URL, and so the token.
            raise NetworkError(type(error).__name__) from None


def _proxy_for(api: SplitResult) -> str | None:
    """aiohttp would look this up for each call, in a thread."""
    proxies = {} if proxy_bypass(api.netloc) else getproxies()
    proxy = proxies.get(api.scheme) or proxies.get("all")
    if proxy and proxy.lower().startswith(("socks4", "socks5")):
        raise SetupError("Telegram needs an HTTP proxy, not a SOCKS one. Set HTTPS_PROXY.")
    return proxy and (proxy if "://" in proxy else f"http://{proxy}")


def _seconds_to_upload(request: RequestData) -> float | None:
    """aiohttp's other timeouts miss an upload that stalls."""
    size = sum(len(cast(bytes, content)) for _, content, _ in request.multipart_data.values())
    return 2 * TIMEOUT_SECONDS + size / SLOWEST_BYTES_A_SECOND if size else None


def _form(request: RequestData) -> aiohttp.FormData:
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, kind) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=kind)
    return form
