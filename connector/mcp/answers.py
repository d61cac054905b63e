"""What the tools give. ChatGPT relies on the fields `results`, `id`, `title`, `url`, `text` and `metadata`."""

from typing import Any

from pydantic import BaseModel, Field


class Result(BaseModel):
    id: str = Field(description="Names this page for fetch, view and outline.")
    title: str = Field(description="The file and the page. Cite this.")
    url: str
    snippet: str
    page: int = Field(description="From 1. It is 0 for a file without text, which was found by its name.")
    path: str


class Results(BaseModel):
    results: list[Result]
    total_pages: int
    total_files: int
    filters: list[str] = Field(description="Add one to the query to search only some of the matching files.")
    notes: list[str] = Field(description="How the query was read, and what to try next.")


class Text(BaseModel):
    id: str
    title: str = Field(description="The file and the page. Cite this.")
    text: str = Field(description="Markdown.")
    url: str
    metadata: dict[str, Any]


class Entry(BaseModel):
    heading: str
    level: int
    page: int
    id: str = Field(description="Names this page for fetch and view.")


class Outline(BaseModel):
    title: str
    path: str
    pages: int
    headings: list[Entry]
    next_page: int | None = Field(description="If the list was cut, ask again with this as from_page.")
