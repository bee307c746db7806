"""People, queues, guidelines and the audit log."""

from dataclasses import replace
from urllib.parse import urlsplit

import streamlit as st

from annotator.model.labels import OWNER
from annotator.model.messages import AnnotatorError
from annotator.model.people import Role
from annotator.project import access, guidelines, progress, queues, reviewing, suggesting
from annotator.project.access import User
from annotator.store.queue import Filter
from annotator.ui.buttons import once
from annotator.ui.markup import choose_page, literal, show_table
from annotator.ui.next_steps import show_no_run
from annotator.ui.titles import field_title
from annotator.ui.visit import Visit, captioned, choose_run, choose_split, t, task_name
from annotator.ui.vocabulary import ORDERS


def show(visit: Visit) -> None:
    st.title(t("Team"))
    parts = {
        t("People"): _show_people,
        t("Queues"): _show_queues,
        t("Guidelines"): _show_guidelines,
        t("Audit log"): _show_audit_log,
    }
    start = t("Queues") if st.query_params.get("part") == "queues" else t("People")
    part = st.segmented_control(
        t("Show"), list(parts), default=start, required=True, label_visibility="collapsed"
    )
    if news := st.session_state.pop("team news", None):
        st.success(literal(news))
    parts[part](visit)


def _announce(news: str) -> None:
    st.session_state["team news"] = news
    st.rerun()


def _announce_link(name: str, link: str) -> None:
    st.session_state["team link"] = link
    _announce(t("Send this link to {name}. It is shown only now.", name=name))


def _roles() -> dict[Role, str]:
    return {"reviewer": t("Reviewer"), "viewer": t("Viewer"), "owner": t("Owner")}


def _ask_role_and_access(user: User | None, groups: list[str]) -> tuple[Role, list[str], str]:
    roles = _roles()
    start = list(roles).index(user["role"]) if user else 0
    return (
        st.selectbox(t("Role"), list(roles), start, roles.__getitem__, width=140),
        st.multiselect(
            t("Access groups"), groups, user and user["groups"], accept_new_options=True, placeholder="–"
        ),
        st.text_input(t("E-mail, for company sign-in"), (user and user["email"]) or "").strip(),
    )


def _show_people(visit: Visit) -> None:
    project = visit.project
    users = {user["name"]: user for user in access.users(project)}
    known_groups = sorted({group for user in users.values() for group in user["groups"]})
    if link := st.session_state.pop("team link", None):
        st.code(link, language=None)
        if urlsplit(link).hostname in ("127.0.0.1", "localhost", "::1"):
            st.warning(
                t(
                    "This link works only on this computer. For others, start the app with `--host` and `--url`."
                )
            )
    with st.form("add", clear_on_submit=True), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input(t("Name")).strip()
        role, groups, email = _ask_role_and_access(None, known_groups)
        if st.form_submit_button(t("Add"), type="primary"):
            _announce_link(
                name, access.add_user(project, name, role=role, groups=groups, email=email or None)
            )
    show_table(
        [
            {
                t("Name"): name,
                t("Role"): _roles()[user["role"]],
                t("Access groups"): ", ".join(user["groups"]) or "–",
                t("E-mail, for company sign-in"): user["email"] or "–",
                t("Can sign in"): "✓" if user["can_sign_in"] else "✕",
            }
            for name, user in users.items()
        ]
    )
    st.caption(
        t(
            "A reviewer labels, and sees nobody else's labels. A viewer reads the results. An owner can do everything."
        )
    )
    others = [name for name in users if name not in (OWNER, visit.reviewer)]
    if others and (chosen := st.selectbox(t("Change a person"), others, None, placeholder="–", width=260)):
        with st.form(f"change {chosen}"), st.container(horizontal=True, vertical_alignment="bottom"):
            role, groups, email = _ask_role_and_access(users[chosen], known_groups)
            if st.form_submit_button(t("Save")):
                access.change_user(project, chosen, role=role, groups=groups, email=email)
                _announce(t("Saved"))
            if st.form_submit_button(t("New link")):
                _announce_link(chosen, access.new_link(project, chosen))
            if st.form_submit_button(t("Revoke")):
                access.revoke(project, chosen)
                _announce(t("{name} can no longer sign in. Their labels stay.", name=chosen))


def _show_queues(visit: Visit) -> None:
    project = visit.project
    for task in progress.progress(project, only_queues=True):
        name, who = task_name(task["task"]), ", ".join(row["reviewer"] for row in task["reviewers"])
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            done = t("{finished} of {total} reviewed", finished=task["finished"], total=task["total"])
            st.text(f"{name} · {who} · {done}", width="stretch")
            st.button(t("Close the queue"), f"close {name}", on_click=once(queues.close_queue, project, name))
    st.subheader(t("New queue"))
    st.caption(t("A queue shares a run out among reviewers. Items that several see show how far they agree."))
    with st.container(horizontal=True):
        run, split = choose_run(visit), choose_split(visit)
        if run is None:
            return show_no_run()
        slices = {t("Every question"): Filter("all", split=split)} | {
            captioned(field_title(field), value): Filter("all", field, value, split)
            for field, values in reviewing.slice_values(project, run, visit.reviewer).items()
            for value in values
        }
        choice = slices[st.selectbox(t("Slice"), list(slices), width=260)]
    with st.form("queue"):
        with st.container(horizontal=True):
            name = st.text_input(t("Name"), width=260).strip()
            able = [user["name"] for user in access.users(project) if user["role"] != "viewer"]
            reviewers = st.multiselect(t("Reviewers"), able, placeholder="–")
        with st.container(horizontal=True):
            share = st.number_input(t("Items seen by several, in %"), 0, 100, 20, 10)
            overlap = st.number_input(t("People who see each of those"), 2, 20, 2)
            checks = st.number_input(
                t("Check items"), 0, 100, 0, help=t("Items that you have finished, given to everyone.")
            )
        orders = {order: t(name) for order, name in ORDERS.items()}
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            if suggesting.suggested(project, run):
                order = st.selectbox(t("Order"), list(orders), 0, orders.__getitem__, width=300)
                choice = replace(choice, order=order)
            hide_run = st.checkbox(t("Hide the run's name"), True)
            redo_old = st.checkbox(t("Only what they labelled under older guidelines"))
        if st.form_submit_button(t("Start the queue"), type="primary"):
            if not name:
                raise AnnotatorError("Give the queue a name. Its reviewers will see it.")
            count = queues.add_queue(
                project,
                name,
                run,
                reviewers,
                overlap=overlap,
                share=share / 100,
                choice=choice,
                hide_run=hide_run,
                checks=checks,
                redo_old=redo_old,
            )
            _announce(t("Items queued: {count}.", count=count))
    return None


def _show_guidelines(visit: Visit) -> None:
    current = guidelines.guidelines(visit.project)
    with st.form("guidelines", border=False):
        version = current["version"]
        title = t("Guidelines, version {version}", version=version) if version else t("Guidelines")
        text = st.text_area(title, current["text"], height=320)
        st.caption(t("Reviewers read them on the card, under Help. Each label records its version."))
        if st.form_submit_button(t("Save"), type="primary"):
            guidelines.set_guidelines(visit.project, text)
            _announce(t("Saved"))


def _show_audit_log(visit: Visit) -> None:
    actions = {
        "sign-in": t("Sign in"),
        "import": t("Import"),
        "export": t("Export"),
        "sending": t("Sent to a model"),
        "deletion": t("Delete"),
        "access": t("Access changed"),
        "revocation": t("Revoke"),
    }
    entries = access.audit_log(visit.project, 100_000)
    show_table(
        [
            {
                t("Time (UTC)"): entry["time"].removesuffix("Z"),
                t("Name"): entry["who"],
                t("Action"): actions.get(entry["action"], entry["action"]),
                t("Details"): entry["detail"],
            }
            for entry in entries[choose_page(len(entries), 50, "audit log")]
        ]
    )
