(* Functions of a variable that grows without bound. *)
Definition grows (f : R -> R) := forall M, for_large (fun x => M < f x).
Definition vanishes (f : R -> R) := forall e, 0 < e -> for_large (fun x => Rabs (f x) < e).
Definition is_bounded (f : R -> R) := exists C, for_large (fun x => Rabs (f x) <= C).
Definition minor (g f : R -> R) := forall e, 0 < e -> for_large (fun x => Rabs (g x) <= e * f x).

Lemma large_both {P Q S : R -> Prop} : for_large P -> for_large Q -> (forall x, P x -> Q x -> S x) ->
  for_large S.
Proof.
  intros [a A] [b B] H. exists (Rmax a b). intros x ?. pose proof (Rmax_l a b). pose proof (Rmax_r a b).
  apply H; [apply A|apply B]; lra.
Qed.

Lemma large_one {P S : R -> Prop} : for_large P -> (forall x, P x -> S x) -> for_large S.
Proof. intros [a A] H. exists a. auto. Qed.

Fixpoint all_large (Ps : list (R -> Prop)) :=
  match Ps with [] => True | P :: Ps => for_large P /\ all_large Ps end.
Fixpoint given_all (Ps : list (R -> Prop)) x (Q : Prop) :=
  match Ps with [] => Q | P :: Ps => P x -> given_all Ps x Q end.

Lemma large_together Ps (Q : R -> Prop) : all_large Ps -> (forall x, given_all Ps x (Q x)) -> for_large Q.
Proof.
  intros A H. assert (L : for_large (fun x => given_all Ps x (Q x))) by now exists 0. clear H.
  induction Ps as [|P Ps IH]; auto. destruct A as [A B]. apply (IH B), (large_both A L). auto.
Qed.

Lemma rule_large : for_large (fun _ => False) -> False.
Proof. intros [a A]. apply (A (a + 1)). lra. Qed.

Lemma grows_itself : grows (fun x => x).
Proof. intros M. now exists M. Qed.

Lemma grows_ln f : grows f -> grows (fun x => ln (f x)).
Proof.
  intros G M. apply (large_one (G (exp M))). intros. rewrite <- (ln_exp M).
  apply ln_increasing; auto using exp_pos.
Qed.

Lemma grows_power k : 0 < k -> grows (fun x => power x k).
Proof.
  intros K M. apply (large_both (grows_ln _ grows_itself (M / k)) (grows_itself 0)). intros x L ?.
  rewrite power_positive by easy. pose proof (exp_ineq1_le (k * ln x)).
  assert (M = k * (M / k)) by (field; lra). nra.
Qed.

Lemma minor_ln f : grows f -> minor (fun x => ln (f x)) f.
Proof.
  intros G e E. apply (large_both (G 1) (grows_ln _ G (- 2 * ln (e / 2)))). intros x F L.
  assert (0 < ln (f x)) by (rewrite <- ln_1; apply ln_increasing; lra). rewrite Rabs_pos_eq by lra.
  pose proof (exp_ineq1_le (ln (f x) / 2)) as A.
  pose proof (exp_increasing (- ln (e / 2)) (ln (f x) / 2) ltac:(lra)) as B.
  rewrite exp_Ropp, exp_ln in B by lra. rewrite <- (exp_ln (f x)) at 2 by lra.
  replace (ln (f x)) with (ln (f x) / 2 + ln (f x) / 2) at 2 by lra. rewrite exp_plus.
  assert (e / 2 * / (e / 2) = 1) by (field; lra). assert (2 < e * exp (ln (f x) / 2)) by nra. nra.
Qed.

Lemma minor_ln_power k : 0 < k -> minor (fun x => ln x) (fun x => power x k).
Proof.
  intros K e E. apply (large_both (minor_ln _ (grows_power k K) (k * e) ltac:(nra)) (grows_itself 0)).
  intros x A ?.
  rewrite (ln_nested _ x k), Rabs_mult, (Rabs_pos_eq k) in A by (auto; lra). nra.
Qed.

Lemma minor_power j k : 0 < k - j -> minor (fun x => power x j) (fun x => power x k).
Proof.
  intros K e E. apply (large_both (grows_power _ K (/ e)) (grows_itself 0)). intros x A X.
  replace k with (k - j + j) by ring. pose proof (power_above_0 x j X).
  rewrite power_add_positive, Rabs_pos_eq by lra.
  assert (e * / e = 1) by (field; lra). assert (1 < e * power x (k - j)) by nra. nra.
Qed.

Lemma minor_chain f g h : minor f g -> minor g h -> minor f h.
Proof.
  intros A B e E. apply (large_both (A 1 Rlt_0_1) (B e E)). intros x. pose proof (Rle_abs (g x)). lra.
Qed.

Lemma minor_zero f : grows f -> minor (fun _ => 0) f.
Proof. intros G e E. apply (large_one (G 0)). intros. rewrite Rabs_R0. nra. Qed.

Lemma minor_add c f g h : minor f h -> minor g h -> minor (fun x => c * f x + g x) h.
Proof.
  intros A B e E. pose proof (Rabs_pos c). set (d := e / (Rabs c + 1)).
  assert (D : e = d * (Rabs c + 1)) by (unfold d; field; lra). assert (P : 0 < d) by nra.
  apply (large_both (A d P) (B d P)). intros x ? ?. eapply Rle_trans; [apply Rabs_triang|].
  rewrite Rabs_mult, D. nra.
Qed.

Lemma scale_vanishes n f g : 0 < - n -> grows f -> minor g f -> vanishes (fun x => exp (n * f x + g x)).
Proof.
  intros N G M e E. apply (large_both (G (2 * ln e / n)) (M (- n / 2) ltac:(lra))). intros x ? ?.
  rewrite Rabs_pos_eq by (left; apply exp_pos). rewrite <- (exp_ln e) by easy. apply exp_increasing.
  pose proof (Rle_abs (g x)). assert (2 * ln e = n * (2 * ln e / n)) by (field; lra). nra.
Qed.

Lemma bounded_constant c : is_bounded (fun _ => c).
Proof. exists (Rabs c), 0. intros. lra. Qed.

Lemma bounded_add f g : is_bounded f -> is_bounded g -> is_bounded (fun x => f x + g x).
Proof.
  intros [a A] [b B]. exists (a + b). apply (large_both A B). intros x. pose proof (Rabs_triang (f x) (g x)).
  lra.
Qed.

Lemma bounded_mul f g : is_bounded f -> is_bounded g -> is_bounded (fun x => f x * g x).
Proof.
  intros [a A] [b B]. exists (a * b). apply (large_both A B). intros. rewrite Rabs_mult.
  apply Rmult_le_compat; auto using Rabs_pos.
Qed.

Lemma bounded_neg f : is_bounded f -> is_bounded (fun x => - f x).
Proof. intros [a A]. exists a. apply (large_one A). intros. now rewrite Rabs_Ropp. Qed.

Lemma bounded_factor p f : is_bounded f -> is_bounded (fun x => power (f x) (IZR (Zpos p))).
Proof.
  intros [a A]. exists (a ^ Pos.to_nat p). apply (large_one A). intros. rewrite power_whole. simpl.
  rewrite <- RPow_abs. apply pow_incr; auto using Rabs_pos.
Qed.

Lemma bounded_if_vanishing f : vanishes f -> is_bounded f.
Proof. intros V. exists 1. apply (large_one (V 1 Rlt_0_1)). intros. lra. Qed.

Lemma bounded_rounding (f : R -> R) : is_bounded (fun x => floor (f x) - f x).
Proof. exists 1, 0. intros x _. pose proof (floor_bounds (f x)). apply Rabs_le. lra. Qed.

Lemma vanishes_zero : vanishes (fun _ => 0).
Proof. intros e E. exists 0. now rewrite Rabs_R0. Qed.

Lemma vanishes_add f g : vanishes f -> vanishes g -> vanishes (fun x => f x + g x).
Proof.
  intros A B e E. apply (large_both (A (e / 2) ltac:(lra)) (B (e / 2) ltac:(lra))). intros x.
  pose proof (Rabs_triang (f x) (g x)). lra.
Qed.

Lemma vanishes_mul f g : is_bounded f -> vanishes g -> vanishes (fun x => f x * g x).
Proof.
  intros [a A] B e E. pose proof (Rabs_pos a). pose proof (Rle_abs a). set (d := e / (Rabs a + 1)).
  assert (D : e = d * (Rabs a + 1)) by (unfold d; field; lra). apply (large_both A (B d ltac:(nra))).
  intros x ? ?.
  rewrite Rabs_mult, D. pose proof (Rabs_pos (f x)). pose proof (Rabs_pos (g x)). nra.
Qed.

Definition is_small w := - / 2 <= w <= / 2.

Lemma becomes_small f : vanishes f -> for_large (fun x => is_small (f x)).
Proof. intros V. apply (large_one (V (/ 2) ltac:(lra))). intros x []%Rabs_def2. split; lra. Qed.

Lemma near_one w : is_small w -> 0 < 1 + w.
Proof. intros []. lra. Qed.

Lemma tends_intro f limit g : vanishes g -> for_large (fun x => f x - limit = g x) -> tends f limit.
Proof. intros V L e E. apply (large_both (V e E) L). now intros x ? ->. Qed.

Lemma drop_zero u z v : u = z + v -> z = 0 -> u = v.
Proof. lra. Qed.

(* exp(c (1 + w) / v), over v^m. *)
Definition fading c w v m := if Rlt_dec 0 v then exp (c * (1 + w) / v) / power v m else 0.

Lemma exp_fades u c w v m : 0 < v -> u * v = c * (1 + w) -> exp u = power v m * fading c w v m.
Proof.
  intros V E. unfold fading. rewrite <- E. destruct Rlt_dec; [|easy]. pose proof (power_above_0 v m V).
  replace (u * v / v) with u by (field; lra). field. lra.
Qed.

Lemma bounded_fading c (w v : R -> R) m : 0 < - c -> 0 < m -> vanishes w -> is_bounded (fun x =>
    fading c (w x) (v x) m).
Proof.
  intros C M V. set (k :=
    - c / (2 * m)). assert (K : - c = 2 * m * k) by (unfold k; field; lra). assert (0 < k) by nra.
  exists (exp (- m * ln k)). apply (large_one (becomes_small _ V)). intros x [W _]. unfold fading.
  destruct Rlt_dec as [P|]; [|rewrite Rabs_R0; left; apply exp_pos]. rewrite power_positive by easy.
  unfold Rdiv. rewrite <- exp_Ropp, <- exp_plus, Rabs_pos_eq by (left; apply exp_pos). left.
  apply exp_increasing.
  pose proof (Rinv_0_lt_compat _ P). pose proof (exp_ineq1_le (ln (k * / v x))) as A.
  rewrite exp_ln, ln_mult, ln_Rinv in A by nra. assert (c * (1 + w x) <= - m * k) by nra.
  assert (c * (1 + w x) * / v x <= - m * (k * / v x)) by nra. nra.
Qed.

(* Taylor's polynomial at 0, from the derivatives there, starting with the k-th. *)
Fixpoint coefficient (v : nat -> Q) n k :=
  match n with O => v k | S m => qmul (coefficient v m (S k)) (1 # Pos.of_succ_nat m) end.
Fixpoint series v k n w := match n with O => 0 | S m => series v k m w + num (coefficient v m k) * w ^ m end.
Definition expands (f : R -> R) v :=
  forall n, exists C, forall w, is_small w -> Rabs (f w - series v 0 n w) <= C * Rabs w ^ n.
Definition remainder (f : R -> R) v n w := (f w - series v 0 n w) / w ^ n.

Lemma series_slope v k n w : derivable_pt_lim (series v k (S n)) w (series v (S k) n w).
Proof.
  induction n; [apply (derivable_pt_lim_const (0 + num (v k) * 1))|].
  replace (series v (S k) (S n) w) with (series v (S k) n w + num (coefficient v (S n) k) * (INR (S n) * w ^
    n)).
  - apply (derivable_pt_lim_plus _ _ _ _ _ IHn), (derivable_pt_lim_scal (fun w =>
      w ^ S n)), derivable_pt_lim_pow.
  - cbn [series coefficient]. rewrite num_mul, (num_Q2R (1 # _)), INR_IZR_INZ. unfold Q2R. simpl. field.
    now apply not_0_IZR.
Qed.

Lemma expands_intro f (D : nat -> R -> R) v : (forall w, f w = D O w) -> (forall k, D k 0 = num (v k)) ->
  (forall k w, is_small w -> derivable_pt_lim (D k) w (D (S k) w)) -> expands f v.
Proof.
  intros F V H n.
  assert (G : forall k, exists C, 0 <= C /\ forall w, is_small w ->
    Rabs (D k w - series v k n w) <= C * Rabs w ^ n).
  { induction n; intros k.
    - destruct (continuity_ab_maj (comp Rabs (D k)) (- / 2) (/ 2)) as [m [M _]]; [lra| |].
      + intros. apply continuity_pt_comp; [eapply continuous_if_derivable; now apply H|apply Rcontinuity_abs].
      + exists (Rabs (D k m)). split; [apply Rabs_pos|]. intros. simpl. rewrite Rminus_0_r, Rmult_1_r.
        now apply M.
    - destruct (IHn (S k)) as [C [P B]]. exists C. split; auto. intros w W.
      assert (I : forall c, Rmin 0 w <= c <= Rmax 0 w -> is_small c /\ Rabs c <= Rabs w).
      { unfold is_small, Rmin, Rmax, Rabs in *. intros c. destruct Rle_dec; repeat destruct Rcase_abs; lra. }
      destruct (MVT_abs (fun w => D k w - series v k (S n) w) (fun w =>
          D (S k) w - series v (S k) n w) 0 w) as [c [E [S L]%I]].
      + intros c [S _]%I. apply (derivable_pt_lim_minus (D k)); auto using series_slope.
      + assert (Z : series v k (Datatypes.S n) 0 = num (v k)) by (clear; induction n; [simpl;
        ring|cbn [series] in *; rewrite IHn; simpl; ring]).
        rewrite Z, V, Rminus_diag_eq with (r1 :=
          num _), !Rminus_0_r in E by easy. rewrite E. specialize (B c S).
        pose proof (pow_incr _ _ n (conj (Rabs_pos c) L)). pose proof (Rabs_pos w). simpl.
        assert (Rabs (D (Datatypes.S k) c - series v (Datatypes.S k) n c) <= C * Rabs w ^ n) by nra. nra. }
  destruct (G O) as [C [_ B]]. exists C. intros. rewrite F. auto.
Qed.

Lemma with_remainder f v n w : expands f v -> is_small w -> f w = series v 0 n w + w ^ n * remainder f v n w.
Proof.
  intros E W. destruct (E n) as [C B]. specialize (B w W). unfold remainder.
  destruct (Req_dec (w ^ n) 0) as [Z|]; [|now field].
  rewrite RPow_abs, Z, Rabs_R0 in B. rewrite Z. revert B. unfold Rabs. destruct Rcase_abs; lra.
Qed.

Lemma bounded_remainder f v n g : expands f v -> vanishes g -> is_bounded (fun x => remainder f v n (g x)).
Proof.
  intros E V. destruct (E n) as [C B]. exists (Rabs C). apply (large_one (becomes_small _ V)). intros x W%B.
  unfold remainder, Rdiv. rewrite RPow_abs in W. rewrite Rabs_mult, Rabs_inv. pose proof (Rle_abs C).
  destruct (Rabs_pos (g x ^ n)) as [P| <-]; [|rewrite Rinv_0, Rmult_0_r; apply Rabs_pos].
  apply (Rmult_le_reg_r _ _ _ P). rewrite Rmult_assoc, Rinv_l; nra.
Qed.

Definition of_exp (k : nat) := 1%Q.

Lemma exp_expands : expands exp of_exp.
Proof. apply (expands_intro _ (fun _ => exp)); auto using exp_0, derivable_pt_lim_exp. Qed.

Fixpoint of_power n k :=
  match k with O => 1%Q | S j => qmul (of_power n j) (qadd n (- inject_Z (Z.of_nat j))) end.
Definition power_slopes n k w := num (of_power n k) * power (1 + w) (num n - INR k).

Lemma shifted_slope f w d : derivable_pt_lim f (1 + w) d -> derivable_pt_lim (fun w => f (1 + w)) w d.
Proof.
  intros. replace d with (d * (0 + 1)) by ring. apply (derivable_pt_lim_comp (fun w => 1 + w)); auto.
  apply (derivable_pt_lim_plus (fun _ => 1) id); [apply derivable_pt_lim_const|apply derivable_pt_lim_id].
Qed.

Lemma power_slopes_ok n k w : is_small w -> derivable_pt_lim (power_slopes n k) w (power_slopes n (S k) w).
Proof.
  intros W%near_one. unfold power_slopes. cbn [of_power].
  rewrite num_mul, num_add, num_opp, Rmult_assoc, S_INR.
  apply (derivable_pt_lim_scal (fun w => power (1 + w) _)), (shifted_slope (fun y => power y _)).
  change (num (inject_Z _)) with (IZR (Z.of_nat k)). rewrite <- INR_IZR_INZ.
  replace (num n - (INR k + 1)) with (num n - INR k + -1) by ring. apply derivative_of_power. auto.
Qed.

Lemma power_slopes_at_0 n k : power_slopes n k 0 = num (of_power n k).
Proof. unfold power_slopes. rewrite Rplus_0_r, power_of_1. ring. Qed.

Lemma power_expands n : expands (fun w => power (1 + w) (num n)) (of_power n).
Proof.
  apply (expands_intro _ (power_slopes n)); auto using power_slopes_ok, power_slopes_at_0.
  intros. unfold power_slopes. simpl. rewrite Rminus_0_r. symmetry. apply Rmult_1_l.
Qed.

Definition of_ln k := match k with O => 0%Q | S j => of_power (-1) j end.

Lemma ln_expands : expands (fun w => ln (1 + w)) of_ln.
Proof.
  apply (expands_intro _ (fun k => match k with O => fun w => ln (1 + w) | S j => power_slopes (-1) j end));
    auto.
  - intros [|k]; [rewrite Rplus_0_r; apply ln_1|apply power_slopes_at_0].
  - intros [|k] w W; [|now apply power_slopes_ok]. unfold power_slopes, num. simpl.
    rewrite Rminus_0_r, Rmult_1_l, power_inverse. now apply shifted_slope, derivable_pt_lim_ln, near_one.
Qed.

(* A product with its exponentials, which are expanded as one. *)
Definition gathered (x : R) := x.

Lemma gather_none : 1 = 1 * exp 0.
Proof. rewrite exp_0. ring. Qed.

Lemma gather_exp p o a f b : p = o * exp a -> f = exp b -> p * f = o * exp (a + b).
Proof. intros -> ->. rewrite exp_plus. ring. Qed.

Lemma gather_other p o a f : p = o * exp a -> p * f = o * f * exp a.
Proof. intros ->. ring. Qed.

Lemma abs_of_multiple u a c : u = a * c -> 0 < a -> Rabs u = a * Rabs c.
Proof. intros -> ?. rewrite Rabs_mult, Rabs_pos_eq; lra. Qed.
