"""The host's settings, from the environment or a .env file."""

import re
from pathlib import Path
from typing import Annotated, Self

from platformdirs import user_data_path
from pydantic import (
    Field,
    HttpUrl,
    IPvAnyAddress,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from core.databases import Backend, SqliteFile, backend_at
from core.errors import SetupError
from models.manifest import SHIPPED


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )

    telegram_token: SecretStr | None = None
    discord_token: SecretStr | None = None
    telegram_api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    telegram_webhook_url: HttpUrl | None = None
    telegram_webhook_secret: SecretStr | None = None
    discord_read_photos: bool = False
    discord_shards: Annotated[int, Field(ge=1)] = 1
    database_url: SecretStr | None = None
    dyno: str | None = None
    """Set by Heroku and hosts like it."""
    port: Annotated[int, Field(ge=0, le=65535)] | None = None
    whichcat_host: IPvAnyAddress | None = None
    whichcat_models: Path = SHIPPED
    rescuegroups_key: SecretStr | None = None
    rescuegroups_api_url: HttpUrl = HttpUrl("https://api.rescuegroups.org/v5")

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except UnicodeDecodeError as error:
            raise SetupError("The file .env is not UTF-8 text. Save it again as UTF-8.") from error
        except ValidationError as error:
            first = error.errors()[0]
            cause = first["msg"].removeprefix("Value error, ")
            raise SetupError(f"{str(first['loc'][0]).upper()} is wrong: {cause}.") from error

    @field_validator("telegram_token", "discord_token", "rescuegroups_key")
    @classmethod
    def _is_one_word(cls, token: SecretStr | None) -> SecretStr | None:
        if token and not all("!" <= character <= "~" for character in token.get_secret_value()):
            raise ValueError(
                "it has a space, a curly quote or another stray character. Copy it again"
            )
        return token

    @field_validator("telegram_webhook_secret")
    @classmethod
    def _guards_the_webhook(
        cls, secret: SecretStr | None, info: ValidationInfo
    ) -> SecretStr | None:
        is_valid = secret and re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret.get_secret_value())
        if info.data.get("telegram_webhook_url") and not is_valid:
            raise ValueError(
                "a webhook needs a secret of up to 256 of A-Z, a-z, 0-9, _ and -. "
                "For one, run: openssl rand -hex 32"
            )
        return secret

    @field_validator("database_url")
    @classmethod
    def _names_a_database(cls, url: SecretStr | None) -> SecretStr | None:
        if url:
            backend_at(url.get_secret_value())
        return url

    @property
    def database(self) -> Backend:
        if self.database_url:
            return backend_at(self.database_url.get_secret_value())
        return SqliteFile(user_data_path("whichcat", appauthor=False) / "whichcat.sqlite3")

    @property
    def listening_address(self) -> str:
        """A host that sets PORT sends its requests from outside."""
        return str(self.whichcat_host or ("127.0.0.1" if self.port is None else "0.0.0.0"))

    @property
    def secrets(self) -> list[str]:
        tokens = (
            self.telegram_token,
            self.telegram_webhook_secret,
            self.discord_token,
            self.rescuegroups_key,
        )
        return [token.get_secret_value() for token in tokens if token] + self.database.secrets

    def require_lasting_storage(self) -> None:
        if self.dyno and isinstance(self.database, SqliteFile):
            raise SetupError(
                "DYNO is set, so this host wipes its disk at each restart, and with it a SQLite "
                "file and every gallery. Set DATABASE_URL to a Postgres database. If this host's "
                "disk does last, unset DYNO."
            )
