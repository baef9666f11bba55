"""The stand-ins for the catalogue services, for every test of a front door."""

from tests.fakes.catalogues import fake_oxford, fake_rescuegroups

__all__ = ["fake_oxford", "fake_rescuegroups"]
