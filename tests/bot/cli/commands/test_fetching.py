"""`whichcat catalog fetch`, against loopback servers."""

import asyncio
from pathlib import Path

import pytest

from core.lookalikes.catalogues import oxford
from tests.command import saved, whichcat
from tests.fakes.catalogues import KEY, POSTCODE
from tests.photos import chelsea

OXFORD = "catalog", "fetch", "oxford"
NEARBY = "catalog", "fetch", "rescuegroups", "--near", POSTCODE


async def run(*arguments):
    """The servers need this loop while the command runs its own."""
    return await asyncio.to_thread(whichcat, *arguments)


async def pets():
    ran = await run("lookalike", saved("query.jpg", chelsea()), "--top", 50, "--json")
    return {pet["name"]: pet for pet in ran.lines[0]["pets"]}


async def test_oxford_covers_the_breeds_first_and_shows_its_credit(fake_oxford):
    assert "Parkhi" in (await run(*OXFORD, "--limit", 2)).out
    assert {name: (pet["species"], pet["breed"]) for name, pet in (await pets()).items()} == {
        "Maine Coon 1": ("cat", "Maine Coon"),
        "Shiba Inu 1": ("dog", "Shiba Inu"),
    }
    (change,) = (await run(*OXFORD, "--json")).lines
    assert (change["added"], change["unchanged"]) == (1, 2)
    assert change["skipped"] == ["images/shiba_inu_10.jpg"]
    assert fake_oxford.starts == [0]
    assert "CC BY-SA" in (await run("lookalike", "query.jpg")).out
    assert "CC BY-SA" in (await run("catalog", "list")).out

    await run("catalog", "remove", "oxford")
    assert not oxford.archive_file().exists()
    assert not await pets()


@pytest.mark.parametrize("honours_ranges", [True, False])
async def test_a_broken_download_goes_on_where_it_stopped(fake_oxford, honours_ranges):
    fake_oxford.break_at, fake_oxford.honours_ranges = 50_000, honours_ranges
    ran = await run(*OXFORD)
    assert (ran.status, "the connection broke" in ran.err) == (1, True)
    assert not (await run("catalog", "list")).out
    fake_oxford.break_at = None
    assert (await run(*OXFORD, "--limit", 1)).status == 0
    assert fake_oxford.starts == [0, 50_000]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda fake: {"body": fake.body[::-1]}, "does not match its checksum"),
        (lambda fake: {"body": b"<html>Sign in</html>"}, "not the expected archive"),
        (lambda fake: {"status": 429}, "answered 429"),
    ],
)
async def test_a_bad_archive_leaves_the_catalogue_whole(fake_oxford, fault, words):
    await run(*OXFORD, "--limit", 1)
    oxford.archive_file().unlink()
    good = vars(fake_oxford).copy()
    vars(fake_oxford).update(fault(fake_oxford))
    ran = await run(*OXFORD)
    assert (ran.status, words in ran.err) == (1, True)
    assert list(await pets()) == ["Maine Coon 1"]
    vars(fake_oxford).update(good)
    assert (await run(*OXFORD, "--limit", 1)).status == 0


async def test_an_archive_writes_nothing_and_its_links_are_not_followed(fake_oxford, tmp_path):
    fake_oxford.publish(
        {
            "../Escaped_1.jpg": chelsea(),
            "images/../../Escaped_2.jpg": chelsea(),
            str(tmp_path / "Escaped_3.jpg"): chelsea(),
            "images/Linked_1.jpg": saved(tmp_path / "private.jpg", chelsea()),
            "images/Bengal_1.jpg": chelsea(),
        }
    )
    assert (await run(*OXFORD)).status == 0
    assert list(await pets()) == ["Bengal 1"]
    assert not list(Path().rglob("Escaped*"))


async def test_adoptable_pets_come_from_every_page_and_leave_when_adopted(fake_rescuegroups):
    fake_rescuegroups.faults["cats", 2] = [{"status": 429, "headers": {"Retry-After": "0"}}]
    assert (await run(*NEARBY)).status == 0
    found = await pets()
    assert found.keys() == {"Tom", "Kit", "Mia", "Rex"}
    known = [found["Rex"][field] for field in ("species", "breed", "shelter", "link")]
    assert known == ["dog", "Tabby", "Town Shelter", "https://example.org/"]

    fake_rescuegroups.pets = {"cats": {"1": "Tommy", "5": None}, "dogs": {}}
    fake_rescuegroups.downloads.clear()
    (change,) = (await run(*NEARBY, "--json")).lines
    assert (change["added"], change["unchanged"], change["removed"]) == (1, 1, 3)
    assert (await pets()).keys() == {"Tommy", "No name"}
    assert fake_rescuegroups.downloads == ["5"]


async def test_a_bad_reply_leaves_the_adoptable_pets_whole(fake_rescuegroups):
    await run(*NEARBY)
    fake_rescuegroups.pets["cats"] = {"5": "New", "6": "Newer", "7": "Newest"}
    for fault, words in [
        ({"status": 429}, "too many requests"),
        ({"status": 429, "headers": {"Retry-After": "86400"}}, "too many requests"),
        ({"status": 503}, "answered 503"),
        ({"status": 400}, "Check the postcode"),
        ({"text": ""}, "empty or malformed"),
        ({"text": "{}"}, "empty or malformed"),
        ({"text": "<html>"}, "empty or malformed"),
        ({"text": '{"meta": {"count": 3, "pages": 2}, "data": []}'}, "empty or malformed"),
        ({"text": '{"meta": {"count": 3, "pages": 2}, "data": [7]}'}, "empty or malformed"),
    ]:
        fake_rescuegroups.faults["cats", 2] = [fault] * 3
        ran = await run(*NEARBY)
        assert (ran.status, words in ran.err) == (1, True), fault
    fake_rescuegroups.faults.clear()
    assert "lists no pets" in (await run(*NEARBY[:-1], "nowhere")).err
    assert (await pets()).keys() == {"Tom", "Kit", "Mia", "Rex"}
    assert (await run("catalog", "list", "--json")).lines[0]["near"] == POSTCODE


async def test_a_run_that_stops_shows_nothing_new_and_is_resumed(fake_rescuegroups):
    await run(*NEARBY, "--limit", 2)
    fake_rescuegroups.picture_statuses["3"] = 429
    assert "too many requests" in (await run(*NEARBY)).err
    assert (await pets()).keys() == {"Tom", "Rex"}

    fake_rescuegroups.picture_statuses["3"] = 404
    fake_rescuegroups.downloads.clear()
    assert "/pictures/3: I couldn't download" in (await run(*NEARBY)).out
    assert (await pets()).keys() == {"Tom", "Kit", "Rex"}
    assert fake_rescuegroups.downloads == ["3"]


async def test_a_picture_host_that_is_down_stops_the_run(fake_rescuegroups):
    await run(*NEARBY, "--limit", 1)
    fake_rescuegroups.pets["cats"] = {str(number): "New" for number in range(101, 140)}
    fake_rescuegroups.picture_statuses = dict.fromkeys(fake_rescuegroups.pets["cats"], 503)
    assert "10 photos in a row" in (await run(*NEARBY)).err
    assert list(await pets()) == ["Tom"]


@pytest.mark.parametrize(("key", "words"), [("", "is not set"), (f"{KEY}!", "rejected")])
async def test_a_missing_or_rejected_key_is_named_but_not_shown(
    fake_rescuegroups, monkeypatch, key, words
):
    monkeypatch.setenv("RESCUEGROUPS_KEY", key)
    ran = await run(*NEARBY)
    assert (ran.status, words in ran.err, "RESCUEGROUPS_KEY" in ran.err) == (1, True, True)
    assert KEY not in ran.out + ran.err
    assert not (await run("catalog", "list")).out
