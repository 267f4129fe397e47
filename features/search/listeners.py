from conversations import removal, store
from features.search import indexer

removal.blanked.listen(indexer.forget_blanked_words)
removal.deleting.listen(indexer.forget_conversation)
store.stored.listen(indexer.index_new_turns)
