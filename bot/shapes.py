"""The JSON that describes results, for any front end. It is English, and only ever gains keys."""

from collections.abc import Mapping
from dataclasses import asdict

from bot.chat.wording.errors import explain
from core.entities import Cat
from core.galleries.naming import Answer, Face
from core.galleries.registration import Registration
from core.images.photos import Photo
from core.lookalikes.finder import Lookalike, Resemblance
from core.recognition.verification import Likeness, Verification

Json = dict[str, object]
DECIMALS = 4


def error(cause: Exception) -> Json:
    return {"error": explain(cause)}


def cat(listed: Cat) -> Json:
    return {"name": listed.name, "photos": listed.photos}


def registration(result: Registration, reasons_by_photo: Mapping[str, str]) -> Json:
    skipped = [{"photo": photo, "reason": reason} for photo, reason in reasons_by_photo.items()]
    return {"name": result.name, "added": result.added, "photos": result.photos, "skipped": skipped}


def who(answer: Answer) -> Json:
    return {
        "faces": [_face(face, answer.photo) for face in answer.faces],
        "reflections": answer.reflections,
    }


def verification(found: Verification | None) -> Json:
    """None stands for a photo without a cat."""
    verdict = found.verdict if found else Likeness.UNSURE
    return {"verdict": verdict, "distance": found and round(found.distance, DECIMALS)}


def lookalikes(found: Resemblance | None) -> Json:
    """None stands for a photo without a face."""
    pets = list(map(_pet, found.lookalikes)) if found else []
    return {"species": found and found.species, "pets": pets}


def _face(face: Face, photo: Photo) -> Json:
    decision = face.decision
    return {
        "box": [round(edge) for edge in photo.in_original(face.head.box)],
        "species": face.head.species,
        "verdict": decision.verdict,
        "name": decision.name,
        "votes": decision.votes,
        "candidates": [
            {"name": candidate.name, "distance": round(candidate.distance, DECIMALS)}
            for candidate in decision.candidates
        ],
        "reason": face.reason,
    }


def _pet(match: Lookalike) -> Json:
    pet = match.pet
    return {
        "id": pet.id,
        "name": pet.details.name,
        "species": pet.species,
        "distance": round(match.distance, DECIMALS),
        **{field: text for field, text in asdict(pet.details).items() if text},
    }
