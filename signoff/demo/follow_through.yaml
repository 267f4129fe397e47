# Invented conversations of one project, as in history.yaml. Each rule cites the turns from
# before its approval that have its word.

rules:
  - {text: Update the changelog with every change., word: changelog}
  - {text: Open pull requests as drafts., word: draft}

before:
  - [Add a dark theme., agent: It follows the system setting., "Update the changelog too."]
  - [Fix the crash on rotation., agent: The state is kept now., "Did you update the changelog?"]
  - - Speed up the map screen.
    - run: gh pr create --title "Cache map tiles"
    - That pull request was meant to be a draft.
    - The changelog is missing this change.
  - [Translate the settings page., agent: It is in Portuguese too., "And update the changelog."]
  - [Round the prices., agent: They have two decimals., "You forgot to update the changelog."]
  - - Add pull to refresh, and open a draft pull request.
    - run: gh pr create --draft --title "Pull to refresh"
  - [Shrink the app icon., agent: It is half the size., "Update the changelog, please."]
  - ["Why does the login take so long?", agent: It fetches the profile twice.]
  - [Remove the old onboarding., agent: It is gone., "Is the changelog updated?"]
  - [Rename the tabs., agent: "They are Home, Map and Profile."]

since:
  - [Add a share button., agent: It is on every trip. The changelog has it.]
  - - Fix the empty state.
    - run: gh pr create --draft --title "Empty state"
  - ["Which screens lack tests?", agent: The map and the profile.]
  - [Make the font larger., agent: It scales with the system now. The changelog has it.]
  - - Cache the profile.
    - run: git push && gh pr create --title "Cache the profile"
    - Open the pull request as a draft, please.
  - [Explain the sync queue., agent: It retries each upload until the server confirms it.]
  - [Drop the unused permissions., agent: Two are removed. The changelog has it.]
  - ["How large is the release build?", agent: It is 18 MB.]
  - - Add an offline banner.
    - run: gh pr create --title "Offline banner"
    - Again, pull requests should be drafts.
  - [Tidy the colour names., agent: They match the design file. The changelog has it.]
