"""Loopback stand-ins for the Oxford download and the RescueGroups API."""

import hashlib
import io
import math
import tarfile

import pytest
from aiohttp import web

from core.lookalikes.catalogues import downloads, oxford
from tests.fakes.server import serving
from tests.photos import chelsea, no_head

KEY = "fake-rescuegroups-key"
POSTCODE = "02108"


def tar_of(files):
    """A text in place of a file's bytes is the target of a symbolic link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


class FakeOxford:
    def __init__(self, monkeypatch):
        self._monkeypatch = monkeypatch
        self.application = web.Application()
        self.application.router.add_get("/images.tar.gz", self._send)
        self.starts = []
        self.status = None
        self.break_at = None
        self.honours_ranges = True

    def publish(self, files):
        self.body = tar_of(files)
        md5 = hashlib.md5(self.body).hexdigest()
        archive = downloads.Archive(f"{self.root}/images.tar.gz", len(self.body), md5)
        self._monkeypatch.setattr(oxford, "IMAGES", archive)

    async def _send(self, request):
        if self.status:
            return web.Response(status=self.status)
        self.starts.append(request.http_range.start or 0)
        start, size = self.starts[-1] * self.honours_ranges, len(self.body)
        response = web.StreamResponse()
        if self.honours_ranges:
            response.set_status(206)
            response.headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        # With no stated length, only the client's own count can tell that the body was cut.
        if not self.break_at:
            response.content_length = size - start
        await response.prepare(request)
        await response.write(self.body[start : self.break_at])
        return response


class FakeRescueGroups:
    def __init__(self):
        self.application = web.Application()
        self.application.add_routes(
            [
                web.post("/v5/public/animals/search/available/{kind}/haspic", self._search),
                web.get("/pictures/{id}", self._picture),
            ]
        )
        self.pets = {"cats": {"1": "Tom", "2": "Kit", "3": "Mia"}, "dogs": {"4": "Rex"}}
        self.faults = {}
        """By kind and page, the replies that come before the true one."""
        self.picture_statuses = {}
        self.downloads = []

    @property
    def settings(self):
        return {"RESCUEGROUPS_KEY": KEY, "RESCUEGROUPS_API_URL": f"{self.root}/v5"}

    async def _search(self, request):
        if request.headers.get("Authorization") != KEY:
            return web.json_response({"errors": [{"status": 401}]}, status=401)
        assert request.content_type == "application/vnd.api+json"
        assert request.query["include"] == "pictures,orgs"
        assert int(request.query["limit"]) <= 250
        kind, page = request.match_info["kind"], int(request.query["page"])
        if faults := self.faults.get((kind, page)):
            return web.Response(**faults.pop(0))
        radius = (await request.json())["data"]["filterRadius"]
        assert radius.keys() == {"miles", "postalcode"}
        pets = list(self.pets[kind].items()) if radius["postalcode"] == POSTCODE else []
        reply = {"meta": {"count": len(pets), "pages": math.ceil(len(pets) / 2)}}
        for pet, name in pets[2 * page - 2 : 2 * page]:
            reply.setdefault("data", []).append(self._animal(pet, name))
            reply.setdefault("included", []).extend(self._included(pet))
        return web.json_response(reply)

    def _animal(self, pet, name):
        pictures = [{"type": "pictures", "id": number} for number in (f"{pet}0", pet)]
        return {
            "type": "animals",
            "id": pet,
            "attributes": {"name": name, "breedString": "Tabby"} if name else {},
            "relationships": {
                "pictures": {"data": pictures},
                "orgs": {"data": [{"type": "orgs", "id": pet}]},
            },
        }

    def _included(self, pet):
        """The shelter shares its id with a picture, and the second picture comes first."""
        shelter = {"name": "Town Shelter", "adoptionUrl": "http://", "url": "https://example.org/"}
        for order, number in ((2, f"{pet}0"), (1, pet)):
            picture = {"order": order, "large": {"url": f"{self.root}/pictures/{number}"}}
            yield {"type": "pictures", "id": number, "attributes": picture}
        yield {"type": "orgs", "id": pet, "attributes": shelter}

    async def _picture(self, request):
        assert "Authorization" not in request.headers
        number = request.match_info["id"]
        self.downloads.append(number)
        photo = no_head() if number.endswith("0") else chelsea(int(number) % 4)
        return web.Response(body=photo, status=self.picture_statuses.get(number, 200))


@pytest.fixture
async def fake_oxford(monkeypatch, tmp_path):
    monkeypatch.setattr(oxford, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    fake = FakeOxford(monkeypatch)
    async with serving(fake.application) as fake.root:
        fake.publish(
            {
                "images/Maine_Coon_2.jpg": chelsea(),
                "images/Maine_Coon_1.jpg": chelsea(1),
                "images/Maine_Coon_1.mat": b"not a photo",
                "images/shiba_inu_10.jpg": no_head(),
                "images/shiba_inu_1.jpg": chelsea(2),
            }
        )
        yield fake


@pytest.fixture
async def fake_rescuegroups(monkeypatch):
    monkeypatch.setattr(downloads, "SECONDS_BEFORE_RETRIES", (0, 0))
    fake = FakeRescueGroups()
    async with serving(fake.application) as fake.root:
        for name, value in fake.settings.items():
            monkeypatch.setenv(name, value)
        yield fake
