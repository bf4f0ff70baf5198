#!/bin/sh
# Checks the JavaScript SDK's types, and the starter against them. It needs `arena` and npm on PATH.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

arena bot new "$scratch" --language javascript >/dev/null
cp "$root/tests/sdk/javascript/typed_bot.ts" "$scratch"
cd "$scratch"
npm install --silent --no-audit --no-fund "typescript@>=5.5"
npx tsc --strict --noEmit --allowJs --checkJs --module nodenext --target es2022 bot.js typed_bot.ts
echo "The types are sound."
