"""The use case behind each of the League's RPCs."""

from typing import Any

from arena.league.use_cases import UseCase, accounts, bots, ladders, matches, server, tournaments, uploads

METHODS: dict[str, UseCase[Any, Any]] = {
    "GetServer": server.get_server,
    "GetQueue": server.get_queue,
    "SignUp": accounts.sign_up,
    "GetAccount": accounts.get_account,
    "AddUsers": accounts.add_users,
    "ListUsers": accounts.list_users,
    "RevokeUser": accounts.revoke_user,
    "CreateInvite": accounts.create_invite,
    "SubmitBot": uploads.submit_bot,
    "GetSubmission": uploads.get_submission,
    "ListBots": bots.list_bots,
    "GetBot": bots.get_bot,
    "ActivateBot": bots.activate_bot,
    "RetireBot": bots.retire_bot,
    "GetBotLogs": bots.get_bot_logs,
    "DownloadBot": bots.download_bot,
    "ReviewBot": bots.review_bot,
    "ListLadders": ladders.list_ladders,
    "GetLadder": ladders.get_ladder,
    "OpenLadder": ladders.open_ladder,
    "SetConditions": ladders.set_conditions,
    "SetMatchmaking": ladders.set_matchmaking,
    "CloseLadder": ladders.close_ladder,
    "RebuildLadder": ladders.rebuild_ladder,
    "ListTournaments": tournaments.list_tournaments,
    "GetTournament": tournaments.get_tournament,
    "ExportTournament": tournaments.export_tournament,
    "StartTournament": tournaments.start_tournament,
    "StartChallenge": tournaments.start_challenge,
    "EstimateTournament": tournaments.estimate_tournament,
    "PauseTournament": tournaments.pause_tournament,
    "ResumeTournament": tournaments.resume_tournament,
    "CancelTournament": tournaments.cancel_tournament,
    "ListSchedules": tournaments.list_schedules,
    "AddSchedule": tournaments.add_schedule,
    "RemoveSchedule": tournaments.remove_schedule,
    "ListMatches": matches.list_matches,
    "GetMatch": matches.get_match,
    "VoidMatches": matches.void_matches,
}
"""Each returns its RPC's reply or, for a download, an iterator of bytes."""
