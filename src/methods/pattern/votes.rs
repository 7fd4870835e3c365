//! Plurality votes, by which a few cells that break the pattern are outvoted.

/// The commonest of some votes.
pub(super) struct Winner {
    pub(super) choice: u16,
    pub(super) votes: usize,
    /// Over the second commonest.
    pub(super) lead: usize,
}

/// `counts` is scratch space with a zero for each choice.
pub(super) fn plurality(votes: &[u16], counts: &mut [u8]) -> Option<Winner> {
    votes.iter().for_each(|&vote| counts[usize::from(vote)] += 1);
    let (mut choice, mut most, mut second) = (*votes.first()?, 0, 0);
    for &vote in votes {
        let count = usize::from(std::mem::take(&mut counts[usize::from(vote)]));
        second = second.max(count.min(most));
        if count > most {
            (choice, most) = (vote, count);
        }
    }
    Some(Winner { choice, votes: most, lead: most - second })
}

/// Further votes on one question are ignored.
pub(super) const MOST_VOTES: usize = 48;

/// Votes on the image of each item under a map.
pub(super) struct Ballot {
    votes: Vec<[u16; MOST_VOTES]>,
    cast: Vec<u8>,
}

/// How the votes of a [`Ballot`] fell.
pub(super) struct Poll {
    /// The votes after the first on each item, and how many of those were for its winner.
    pub(super) repeats: usize,
    pub(super) agreeing: usize,
    pub(super) least_lead: usize,
}

impl Ballot {
    pub(super) fn new(items: usize) -> Self {
        Self { votes: vec![[0; MOST_VOTES]; items], cast: vec![0; items] }
    }

    #[inline]
    pub(super) fn cast(&mut self, item: u16, image: u16) {
        let cast = &mut self.cast[usize::from(item)];
        if let Some(vote) = self.votes[usize::from(item)].get_mut(usize::from(*cast)) {
            (*vote, *cast) = (image, *cast + 1);
        }
    }

    /// Writes the winners into `map`, and starts afresh. An item without votes keeps its image.
    pub(super) fn elect(&mut self, map: &mut [u16]) -> Poll {
        let (mut counts, mut poll) = (vec![0; map.len()], Poll { repeats: 0, agreeing: 0, least_lead: usize::MAX });
        for ((votes, cast), image) in self.votes.iter().zip(&mut self.cast).zip(map) {
            let votes = &votes[..usize::from(std::mem::take(cast))];
            let winner = plurality(votes, &mut counts);
            poll.least_lead = poll.least_lead.min(winner.as_ref().map_or(0, |winner| winner.lead));
            if let Some(winner) = winner {
                *image = winner.choice;
                poll.repeats += votes.len() - 1;
                poll.agreeing += winner.votes - 1;
            }
        }
        poll
    }
}
